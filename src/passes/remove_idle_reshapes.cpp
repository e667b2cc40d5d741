#include "graph/editor.hpp"
#include "passes/passes.hpp"

namespace junco::passes {

void remove_idle_reshapes(ir::Graph& graph) {
  ir::Editor editor(graph);
  editor.for_each_node([&](const ir::Node& node) {
    if (!node.op.as<Reshape>() && !node.op.as<Unsqueeze>()) return;
    const ir::ValueId operand = node.inputs[0];
    const ir::ValueId result = node.outputs[0];
    const TensorType& type = graph.type(result);
    if (type.shape.is_static() && type == graph.type(operand) && !editor.is_output(result))
      editor.replace_uses(result, operand);
  });
  editor.finish();
}

}  // namespace junco::passes
