#include <algorithm>

#include "ops/arguments.hpp"
#include "passes/passes.hpp"

namespace junco::passes {
namespace {

/// Whether the axes that are longer than 1 stay in their order.
bool keeps_element_order(const Transpose& transpose, ops::Operands in) {
  if (ops::has(in, 1) && !in[1].value) return false;
  std::vector<int> order = ops::transposed_axes(transpose, in);
  std::erase_if(order, [&](int axis) { return in[0].type->shape[axis] == 1; });
  return std::ranges::is_sorted(order);
}

bool changes_no_byte(const ir::Graph& graph, const ir::Node& node) {
  if (node.inputs.empty() || node.inputs[0] == ir::no_value) return false;
  const TensorType& from = graph.type(node.inputs[0]);
  const TensorType& to = graph.type(node.outputs[0]);
  if (!from.shape.is_static() || !to.shape.is_static()) return false;

  const Op& op = node.op;
  if (op.as<Reshape>() || op.as<Squeeze>() || op.as<Unsqueeze>()) return true;
  if (const Transpose* transpose = op.as<Transpose>()) {
    return keeps_element_order(*transpose, ir::operands_of(graph, node));
  }
  // Requantizing passes through a float32, which holds no wider integer exactly.
  if (op.as<Quantize>()) return from == to && size_of(from.dtype) <= 2;
  return (op.as<Cast>() || op.as<Concat>() || op.as<Pad>()) && from == to;
}

}  // namespace

void make_views(ir::Graph& graph) {
  for (ir::Node& node : graph.nodes) node.is_view = changes_no_byte(graph, node);
}

}  // namespace junco::passes
