#include <algorithm>
#include <optional>

#include "ops/arguments.hpp"
#include "ops/dispatch.hpp"
#include "ops/slice.hpp"
#include "passes/passes.hpp"

namespace junco::passes {
namespace {

/// Whether the shapes of the input and the result, and the operands that decide them, are known.
bool is_settled(const ir::Graph& graph, const ir::Node& node) {
  if (node.inputs.empty() || node.inputs[0] == ir::no_value) return false;
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    const ir::ValueId id = node.inputs[i];
    if (id != ir::no_value && ops::is_shape_operand(node.op, i) && !graph.constant(id))
      return false;
  }
  return graph.type(node.inputs[0]).shape.is_static() &&
         graph.type(node.outputs[0]).shape.is_static();
}

/// Whether the axes that are longer than 1 stay in their order.
bool keeps_element_order(const Transpose& transpose, ops::Operands in) {
  std::vector<int> order = ops::transposed_axes(transpose, in);
  std::erase_if(order, [&](int axis) { return in[0].type->shape[axis] == 1; });
  return std::ranges::is_sorted(order);
}

bool changes_no_byte(const Op& op, ops::Operands in, const TensorType& to) {
  const TensorType& from = *in[0].type;
  if (op.as<Reshape>() || op.as<Squeeze>() || op.as<Unsqueeze>() || op.as<Reinterpret>())
    return true;
  if (const Transpose* transpose = op.as<Transpose>()) return keeps_element_order(*transpose, in);
  // Requantizing passes through a float32, which holds no wider integer exactly.
  if (op.as<Quantize>()) return from == to && size_of(from.dtype) <= 2;
  if (op.as<Broadcast>()) return from.shape.elements() == to.shape.elements();
  return (op.as<Cast>() || op.as<Concat>() || op.as<Pad>()) && from == to;
}

/// The region's first element, if the others follow it with no gap.
std::optional<std::int64_t> start_of_run(const ops::Region& region) {
  const ops::Strides dense = ops::strides_of(region.extents);
  for (int axis = 0; axis < region.extents.rank(); ++axis) {
    if (region.extents[axis] > 1 && region.strides[axis] != dense[axis]) return {};
  }
  return region.first;
}

/// The element of the input at which the result starts, if the result is a run of its bytes.
std::optional<std::int64_t> start_of_view(const Op& op, ops::Operands in, const TensorType& to) {
  if (changes_no_byte(op, in, to)) return 0;
  if (to.shape.elements() == 0) return {};
  if (const auto* slice = op.as<Slice>()) return start_of_run(ops::region_of(*slice, in));
  if (const auto* slice = op.as<StridedSlice>()) return start_of_run(ops::region_of(*slice, in));
  return {};
}

}  // namespace

void make_views(ir::Graph& graph) {
  for (ir::Node& node : graph.nodes) {
    if (!is_settled(graph, node)) continue;
    const TensorType& to = graph.type(node.outputs[0]);
    const auto start = start_of_view(node.op, ir::operands_of(graph, node), to);
    node.is_view = start.has_value();
    node.view_offset = start.value_or(0) * size_of(to.dtype);
  }
}

}  // namespace junco::passes
