#include "backends/cpu/avoid_moves.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "backends/cpu/byte_products.hpp"
#include "backends/cpu/formats.hpp"
#include "core/dtype.hpp"
#include "ops/arguments.hpp"
#include "ops/slice.hpp"

namespace junco::backends::cpu {
namespace {

std::int64_t channels_of(const Shape& shape) { return shape[shape.rank() - 1]; }

bool differ_only_in_channels(const Shape& a, const Shape& b) {
  return a.rank() == b.rank() && a.rank() > 0 && std::equal(a.begin(), a.end() - 1, b.begin());
}

/// Whether the job is a Conv whose kernel reads its input and writes its output itself.
bool is_direct_conv(const ir::Graph& graph, const Job& job) {
  const ir::Node& node = *job.node;
  if (node.op.as<Conv>() == nullptr) return false;
  const TensorType& input = graph.type(node.inputs[0]);
  const TensorType& output = graph.type(node.outputs[0]);
  return (input.dtype == DType::f32 || is_byte_product({graph, node})) &&
         kernels_end_in(job.activation, output);
}

bool is_pointwise_conv(const ir::Graph& graph, const Job& job) {
  if (!is_direct_conv(graph, job) || job.node->op.as<Conv>()->groups != 1) return false;
  const Shape& weights = graph.type(job.node->inputs[1]).shape;
  return weights.elements() == weights[0] * channels_of(weights);
}

/// Whether the node only appends channels of zeros.
bool appends_zeros(const ir::Graph& graph, const ir::Node& node) {
  const Pad* pad = node.op.as<Pad>();
  if (pad == nullptr || pad->border != Border::constant) return false;
  const std::vector<ops::Operand> in = ir::operands_of(graph, node);
  if (ops::has(in, 2) && (in[2].value == nullptr || in[2].value->values<float>()[0] != 0)) {
    return false;
  }
  const Ints pads = ops::list_argument(pad->pads, in, 1).value_or(Ints());
  return !pads.empty() && in[0].type->shape.elements() > 0 &&
         std::count(pads.begin(), pads.end() - 1, 0) == std::ssize(pads) - 1;
}

/// The first channel, if the node only takes consecutive ones.
std::optional<std::int64_t> first_sliced_channel(const ir::Graph& graph, const ir::Node& node) {
  const auto* slice = node.op.as<Slice>();
  const auto* strided = node.op.as<StridedSlice>();
  if (slice == nullptr && strided == nullptr) return {};
  const Shape& whole = graph.type(node.inputs[0]).shape;
  const std::vector<ops::Operand> in = ir::operands_of(graph, node);
  const ops::Region region =
      slice != nullptr ? ops::region_of(*slice, in) : ops::region_of(*strided, in);
  if (region.extents != graph.type(node.outputs[0]).shape ||
      !differ_only_in_channels(region.extents, whole)) {
    return {};
  }
  const ops::Strides dense = ops::strides_of(whole);
  for (int axis = 0; axis < whole.rank(); ++axis) {
    if (region.extents[axis] > 1 && region.strides[axis] != dense[axis]) return {};
  }
  return region.first;
}

class MoveAvoider {
 public:
  MoveAvoider(const ir::Graph& graph, const std::vector<int>& uses) : graph_(graph), uses_(uses) {}

  void visit(Job& job) {
    if (is_pointwise_conv(graph_, job)) {
      skip_padding(job);
      skip_slice(job);
    } else if (job.node->op.as<Concat>() != nullptr) {
      place_parts(job);
    }
    if (job.node != nullptr) producers_[job.output] = {&job, uses_[job.output]};
  }

 private:
  struct Producer {
    Job* job = nullptr;
    int uses = 0;
  };

  /// Null unless a job that is only its node gives the value.
  const ir::Node* node_giving(ir::ValueId id) const {
    const auto found = producers_.find(id);
    if (found == producers_.end()) return nullptr;
    const ir::Node* node = found->second.job->node;
    return node != nullptr && node->outputs[0] == id ? node : nullptr;
  }

  void stop_using(ir::ValueId id, Job& user) {
    Producer& producer = producers_[id];
    if (--producer.uses > 0) return;
    user.source += ", " + producer.job->source;
    *producer.job = {};
  }

  void skip_padding(Job& job) {
    const ir::Node* pad = node_giving(job.residual);
    if (pad == nullptr || !appends_zeros(graph_, *pad)) return;
    stop_using(std::exchange(job.residual, pad->inputs[0]), job);
  }

  void skip_slice(Job& job) {
    const ir::Node* slice = node_giving(job.node->inputs[0]);
    const auto first = slice != nullptr ? first_sliced_channel(graph_, *slice) : std::nullopt;
    if (!first) return;
    job.input_slice = {slice->inputs[0], *first};
    stop_using(slice->outputs[0], job);
  }

  /// The Concat still copies the other parts.
  void place_parts(Job& concat) {
    const Shape& whole = graph_.type(concat.output).shape;
    if (ops::resolve_axis(concat.node->op.as<Concat>()->axis, whole.rank()) + 1 < whole.rank())
      return;
    std::int64_t first = 0;
    for (const ir::ValueId part : concat.node->inputs) {
      const auto found = producers_.find(part);
      Job* job = found != producers_.end() && uses_[part] == 1 ? found->second.job : nullptr;
      // Only a GEMM takes a residual that is laid out unlike the output.
      if (job != nullptr && is_direct_conv(graph_, *job) &&
          graph_.type(job->node->outputs[0]).shape == graph_.type(part).shape &&
          (job->residual == ir::no_value || is_pointwise_conv(graph_, *job))) {
        job->output_slice = {concat.output, first};
        concat.placed_operands.push_back(part);
      }
      first += channels_of(graph_.type(part).shape);
    }
    if (concat.placed_operands.size() < concat.node->inputs.size()) return;
    producers_[concat.placed_operands.back()].job->source += ", " + concat.source;
    concat = {};
  }

  const ir::Graph& graph_;
  const std::vector<int>& uses_;
  std::unordered_map<ir::ValueId, Producer> producers_;
};

}  // namespace

void avoid_moves(std::vector<Job>& jobs, const ir::Graph& graph, const std::vector<int>& uses) {
  MoveAvoider avoider(graph, uses);
  for (Job& job : jobs) avoider.visit(job);
  std::erase_if(jobs, [](const Job& job) { return job.node == nullptr; });
}

}  // namespace junco::backends::cpu
