#include <utility>

#include "passes/layout/permuted.hpp"
#include "passes/passes.hpp"

namespace junco::passes {
namespace {

bool swaps_last_axes(Order order) {
  if (order.size() < 2) return false;
  std::swap(order[order.size() - 2], order.back());
  return is_identity(order);
}

}  // namespace

void fold_transposed_factors(ir::Graph& graph) {
  const std::vector<int> producers = ir::find_producers(graph);
  const std::vector<int> uses = ir::count_uses(graph);
  for (ir::Node& node : graph.nodes) {
    // Zero points that are operands follow the factors' axes.
    if (!node.op.as<MatMul>() || node.inputs.size() > 3) continue;
    MatMul product = *node.op.as<MatMul>();
    for (std::size_t side = 0; side < 2; ++side) {
      const ir::ValueId factor = node.inputs[side];
      if (producers[factor] < 0 || uses[factor] != 1) continue;
      const ir::Node& source = graph.nodes[producers[factor]];
      if (!swaps_last_axes(order_of_transpose(graph, source))) continue;
      node.inputs[side] = source.inputs[0];
      bool& flag = side == 0 ? product.transpose_a : product.transpose_b;
      flag = !flag;
    }
    node.op = product;
  }
}

}  // namespace junco::passes
