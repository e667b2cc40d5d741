#include "backends/cpu/companions.hpp"

#include <algorithm>
#include <iterator>
#include <unordered_map>
#include <utility>

#include "ops/arguments.hpp"

namespace junco::backends::cpu {
namespace {

using JobsByValue = std::unordered_map<ir::ValueId, Job*>;

void absorb(Job& job, Job& companion) {
  job.companions.push_back(companion.node);
  std::ranges::copy(companion.companions, std::back_inserter(job.companions));
  job.source += ", " + std::exchange(companion, {}).source;
}

void absorb_writer(Job& job, ir::ValueId operand, const JobsByValue& writers) {
  if (const auto writer = writers.find(operand); writer != writers.end()) {
    absorb(job, *writer->second);
  }
}

/// Products can write straight into a Concat of channels, which is better still.
bool joins_channels(const ir::Graph& graph, const ir::Node& concat) {
  const int rank = graph.type(concat.outputs[0]).shape.rank();
  return ops::resolve_axis(concat.op.as<Concat>()->axis, rank) == rank - 1;
}

/// Whether the node takes the minimum or the maximum of all of a float32 tensor.
bool finds_extreme(const ir::Graph& graph, const ir::Node& node) {
  const auto* reduce = node.op.as<Reduce>();
  if (reduce == nullptr || (reduce->kind != ReduceKind::min && reduce->kind != ReduceKind::max)) {
    return false;
  }
  const TensorType& input = graph.type(node.inputs[0]);
  return input.dtype == DType::f32 && input.shape.elements() > 1 &&
         graph.type(node.outputs[0]).shape.elements() == 1;
}

/// The second moves up to the first, whose operand is ready.
void pair_extreme(Job& job, JobsByValue& unpaired) {
  const auto [first, is_first] = unpaired.try_emplace(job.node->inputs[0], &job);
  if (is_first || first->second->node->op.as<Reduce>()->kind == job.node->op.as<Reduce>()->kind) {
    return;
  }
  absorb(*first->second, job);
  unpaired.erase(first);
}

}  // namespace

void find_companions(const ir::Graph& graph, const std::vector<int>& uses, std::vector<Job>& jobs) {
  JobsByValue slices;
  JobsByValue concats;
  JobsByValue extremes;
  for (Job& job : jobs) {
    const ir::Node& node = *job.node;
    if (node.op.as<Slice>() != nullptr) {
      if (uses[job.output] == 1) slices[job.output] = &job;
    } else if (node.op.as<Concat>() != nullptr) {
      for (const ir::ValueId part : node.inputs) absorb_writer(job, part, slices);
      if (uses[job.output] == 1 && !joins_channels(graph, node)) concats[job.output] = &job;
    } else if (node.op.as<Transpose>() != nullptr) {
      absorb_writer(job, node.inputs[0], concats);
    } else if (finds_extreme(graph, node)) {
      pair_extreme(job, extremes);
    }
  }
  std::erase_if(jobs, [](const Job& job) { return job.node == nullptr; });
}

}  // namespace junco::backends::cpu
