#include "backends/fusion.hpp"

#include <optional>
#include <unordered_map>
#include <utility>

#include "ops/delicate.hpp"

namespace junco::backends {
namespace {

template <class... Ts>
Activation activation_among(const Op& op) {
  Activation activation;
  ((activation = op.as<Ts>() != nullptr ? op.as<Ts>()->activation : activation), ...);
  return activation;
}

std::int64_t channels_of(const Shape& shape) { return shape[shape.rank() - 1]; }

/// Whether the job ends in the float epilogue, with its activation still free.
bool has_open_epilogue(const ir::Graph& graph, const Fused& job) {
  const Op& op = job.node->op;
  return (op.as<Conv>() != nullptr || op.as<MatMul>() != nullptr) &&
         graph.type(job.output).dtype == DType::f32 && job.slopes.empty() &&
         job.activation.kind == UnaryKind::identity;
}

/// Empty unless `slope` is a constant that varies along the last axis alone.
std::vector<float> slopes_by_channel(const Tensor* slope, std::int64_t channels) {
  if (slope == nullptr) return {};
  const std::span<const float> values = slope->values<float>();
  if (values.size() == 1) return std::vector<float>(channels, values[0]);
  if (slope->elements() != channels || channels_of(slope->shape()) != channels) return {};
  return {values.begin(), values.end()};
}

/// Whether `addend` is a constant row, and the job has not added anything to its sums yet.
bool takes_as_bias(const ir::Graph& graph, const Fused& job, ir::ValueId addend) {
  const std::vector<ir::ValueId>& operands = job.node->inputs;
  const bool has_bias =
      job.bias != ir::no_value || (operands.size() > 2 && operands[2] != ir::no_value);
  const bool is_product =
      job.node->op.as<Conv>() != nullptr || job.node->op.as<MatMul>() != nullptr;
  const Tensor* row = graph.constant(addend);
  if (!is_product || has_bias || job.residual != ir::no_value || row == nullptr) return false;
  const std::int64_t channels = channels_of(graph.type(job.output).shape);
  return row->elements() == channels && (channels == 1 || channels_of(row->shape()) == channels);
}

/// Moves `node`, whose operand `side` is the job's output, into the job if its epilogue can do it.
bool absorb(const ir::Graph& graph, Fused& job, const ir::Node& node, std::size_t side) {
  const auto* binary = node.op.as<Binary>();
  const TensorType& type = graph.type(job.output);
  if (binary == nullptr || !has_open_epilogue(graph, job) || graph.type(node.outputs[0]) != type) {
    return false;
  }
  const ir::ValueId other = node.inputs[1 - side];
  const Tensor* constant = graph.constant(other);
  if (binary->kind == BinaryKind::add && constant != nullptr && ops::is_guard(*constant)) {
    return false;
  }
  if (binary->kind == BinaryKind::add && takes_as_bias(graph, job, other)) {
    job.bias = other;
  } else if (binary->kind == BinaryKind::add) {
    if (job.residual != ir::no_value || graph.type(other) != type) return false;
    job.residual = other;
  } else if (binary->kind == BinaryKind::prelu && side == 0) {
    job.slopes = slopes_by_channel(constant, channels_of(type.shape));
    if (job.slopes.empty()) return false;
  } else {
    return false;
  }
  job.activation = binary->activation;
  job.output = node.outputs[0];
  job.source += ", " + ir::describe(node);
  return true;
}

void turn_leaky_relu_into_slopes(const ir::Graph& graph, Fused& job) {
  if (job.activation.kind != UnaryKind::leaky_relu) return;
  const Activation leaky = std::exchange(job.activation, {});
  if (has_open_epilogue(graph, job)) {
    job.slopes.assign(channels_of(graph.type(job.output).shape), leaky.alpha);
  } else {
    job.activation = leaky;
  }
}

}  // namespace

Activation activation_of(const Op& op) {
  return activation_among<Conv, ConvTranspose, MatMul, Pool, Binary, Multiply>(op);
}

std::vector<Fused> fuse_epilogues(const ir::Graph& graph, std::span<const ir::Node> nodes,
                                  const std::vector<int>& uses) {
  // A job that absorbs a node moves to that node's place, where all its operands are ready.
  std::vector<Fused> jobs;
  std::unordered_map<ir::ValueId, std::size_t> private_results;
  const auto take_producer = [&](const ir::Node& node) -> std::optional<Fused> {
    for (std::size_t side = node.inputs.size(); side-- > 0;) {
      const auto found = private_results.find(node.inputs[side]);
      if (found == private_results.end() || !absorb(graph, jobs[found->second], node, side))
        continue;
      return std::exchange(jobs[found->second], {});
    }
    return std::nullopt;
  };

  for (const ir::Node& node : nodes) {
    std::optional<Fused> job = take_producer(node);
    if (!job) {
      job = Fused{&node, node.outputs[0], ir::describe(node)};
      job->activation = activation_of(node.op);
    }
    turn_leaky_relu_into_slopes(graph, *job);
    if (uses[job->output] == 1) private_results[job->output] = jobs.size();
    jobs.push_back(std::move(*job));
  }
  std::erase_if(jobs, [](const Fused& job) { return job.node == nullptr; });
  return jobs;
}

}  // namespace junco::backends
