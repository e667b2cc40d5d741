#include "runtime/input_backup.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "ops/recurrent.hpp"

namespace junco::runtime {
namespace {

/// Whether it judges values of its operands, which it does before it writes.
bool checks_values(const ir::Node& node) {
  constexpr std::size_t lengths = ops::recurrent::lengths;
  if (node.op.as<Recurrent>() != nullptr) {
    return node.inputs.size() > lengths && node.inputs[lengths] != ir::no_value;
  }
  return ops::is_one_of<Gather, GatherNd, GatherElements, ScatterNd, ScatterElements, RoiAlign>(
      node.op);
}

/// How many steps, from the first, may have written something when a node refuses.
std::size_t count_early_steps(const ir::Graph& graph, const Schedule& schedule) {
  const std::vector<int> producers = ir::find_producers(graph);
  std::size_t count = 0;
  std::size_t first_of_node = 0;  // a node may take several steps
  int previous = -1;
  for (std::size_t index = 0; index < schedule.steps.size(); ++index) {
    const backends::Step& step = schedule.steps[index].step;
    const ir::ValueId result = step.outputs.front();
    const int producer = result < std::ssize(producers) ? producers[result] : -1;
    if (producer < 0 || step.reads_device() != step.writes_device()) continue;
    if (std::exchange(previous, producer) != producer) first_of_node = index;
    const ir::Node& node = graph.nodes[producer];
    if (checks_values(node)) count = first_of_node;
    if (node.op.as<Custom>() != nullptr) count = index + 1;  // it may throw halfway
  }
  return count;
}

}  // namespace

std::vector<bool> find_early_outputs(const ir::Graph& graph, const Schedule& schedule) {
  std::vector<bool> is_early(graph.outputs.size());
  for (const BoundStep& bound :
       std::span(schedule.steps).first(count_early_steps(graph, schedule))) {
    const Location* results = &schedule.operands[bound.first_operand + bound.step.inputs.size()];
    for (const Location& result : std::span(results, bound.step.outputs.size())) {
      if (result.space == Location::Space::output) is_early[result.index] = true;
    }
  }
  return is_early;
}

void InputBackup::save(const std::vector<bool>& is_early, ops::Tensors inputs,
                       ops::Tensors outputs) {
  saved_.clear();
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (!is_early[i] || outputs[i].bytes() == 0) continue;
    if (std::ranges::count(inputs, outputs[i].data(), &Tensor::data) == 0) continue;
    saved_.push_back(i);
    bytes += outputs[i].bytes();
  }
  if (bytes > capacity_) {
    copies_ = allocate(bytes);
    capacity_ = bytes;
  }
  std::byte* copy = copies_.get();
  for (const std::size_t i : saved_) {
    std::memcpy(copy, outputs[i].data(), outputs[i].bytes());
    copy += outputs[i].bytes();
  }
}

void InputBackup::restore(ops::Tensors outputs) const {
  const std::byte* copy = copies_.get();
  for (const std::size_t i : saved_) {
    std::memcpy(outputs[i].mutable_data(), copy, outputs[i].bytes());
    copy += outputs[i].bytes();
  }
}

}  // namespace junco::runtime
