#include "graph/symbolic/values.hpp"
#include "passes/passes.hpp"

namespace junco::passes {

void remove_idle_nodes(ir::Editor& editor) {
  const ir::Graph& graph = editor.graph();
  const auto is_known = [&](ir::ValueId id) {
    return graph.values[id].symbolic || graph.type(id).shape.is_static();
  };
  editor.for_each_node([&](const ir::Node& node) {
    if (!ops::is_one_of<Cast, Reshape, Unsqueeze>(node.op)) return;
    const ir::ValueId operand = node.inputs[0];
    const ir::ValueId result = node.outputs[0];
    if (graph.type(operand) != graph.type(result)) return;
    // A Cast to a 16-bit float rounds a value that is held wider.
    const bool is_idle = node.op.as<Cast>()
                             ? graph.type(result).dtype == DType::f32
                             : is_known(operand) && is_known(result) &&
                                   ir::dims_of(graph, operand) == ir::dims_of(graph, result);
    if (is_idle) editor.replace_uses(result, operand);
  });
}

}  // namespace junco::passes
