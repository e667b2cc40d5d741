#include "graph/control.hpp"
#include "ops/block_matmul.hpp"
#include "passes/passes.hpp"

namespace junco::passes {
namespace {

void expand_block_product(ir::Editor& editor, const ir::Node& node) {
  namespace place = ops::block_operand;
  ir::Graph& graph = editor.graph();
  std::vector<ir::ValueId> ids = node.inputs;
  ids.resize(place::experts + 1, ir::no_value);
  if (ids[place::experts] != ir::no_value) return;
  std::vector<Tensor> constants(place::experts);
  for (std::size_t i = place::weights; i < place::experts; ++i) {
    if (i == place::bias || ids[i] == ir::no_value) continue;
    if (!graph.constant(ids[i])) return;
    constants[i] = *graph.constant(ids[i]);
  }
  const Tensor weights = ops::BlockWeights(*node.op.as<BlockMatMul>(), constants).expand();
  const MatMul product{.transpose_b = true};
  std::vector operands = {ids[place::input], graph.add_constant(weights), ids[place::bias]};
  if (graph.type(operands[0]).shape.rank() != 1) return editor.replace(node, product, operands);
  operands[0] = editor.insert(node, Unsqueeze{{0}}, {operands[0]}, node.name);
  editor.replace(node, Squeeze{{0}}, {editor.insert(node, product, operands, node.name)});
}

}  // namespace

void expand_block_products(ir::Graph& graph) {
  ir::change_subgraphs(graph, expand_block_products);
  ir::Editor editor(graph);
  editor.for_each_node([&](const ir::Node& node) {
    if (node.op.as<BlockMatMul>()) expand_block_product(editor, node);
  });
  editor.finish();
}

}  // namespace junco::passes
