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

void fold_transposed_factors(ir::Editor& editor) {
  editor.for_each_node([&](const ir::Node& node) {
    // Zero points that are operands follow the factors' axes.
    if (!node.op.as<MatMul>() || node.inputs.size() > 3) return;
    for (std::size_t side = 0; side < 2; ++side) {
      const ir::Node* source = editor.private_producer(node.inputs[side]);
      if (!source || !swaps_last_axes(order_of_transpose(editor.graph(), *source))) continue;
      MatMul matmul = *node.op.as<MatMul>();
      bool& flag = side == 0 ? matmul.transpose_a : matmul.transpose_b;
      flag = !flag;
      std::vector<ir::ValueId> inputs = node.inputs;
      inputs[side] = source->inputs[0];
      editor.replace(node, matmul, std::move(inputs));
    }
  });
}

}  // namespace junco::passes
