#include <algorithm>

#include "graph/control.hpp"
#include "passes/passes.hpp"
#include "passes/quantize/quantized_forms.hpp"

// `Dequantize, Tanh, Quantize` may be a QDQ pair, which spells a quantized Tanh, or a float Tanh
// between two conversions, as in a TFLite file. A graph says that it means the floats by asking for
// them: `Dequantize, Tanh, Cast to float32, Quantize`. That is an ordinary node, so it is saved and
// loaded with the rest.

namespace junco::passes {

void add_float_barriers(ir::Graph& graph) {
  if (!qdq::drops_scales(graph)) return;
  ir::change_subgraphs(graph, add_float_barriers);
  // Floats that a Dequantize leads to with no barrier between.
  std::vector<bool> is_dequantized(graph.values.size());
  const auto reads_dequantized = [&](const ir::Node& node) {
    return std::ranges::any_of(node.inputs,
                               [&](auto id) { return id != ir::no_value && is_dequantized[id]; });
  };
  std::vector<const ir::Node*> exposed;
  for (const ir::Node& node : graph.nodes) {
    if (node.op.as<Cast>() || !(node.op.as<Dequantize>() || reads_dequantized(node))) continue;
    if (node.op.as<Quantize>() && is_dequantized[node.inputs[0]]) exposed.push_back(&node);
    for (const ir::ValueId id : node.outputs)
      is_dequantized[id] = graph.type(id).dtype == DType::f32;
  }
  if (exposed.empty()) return;

  ir::Editor editor(graph);
  for (const ir::Node* node : exposed) {
    if (node->outputs.empty()) continue;  // nothing needs it, so the editor has erased it
    std::vector<ir::ValueId> inputs = node->inputs;
    const TensorType type = graph.type(inputs[0]);
    const ir::ValueId floats = graph.add_value(type);
    editor.insert(*node, {Cast{DType::f32}, {inputs[0]}, {floats}, node->name});
    inputs[0] = floats;
    editor.set_inputs(*node, std::move(inputs));
  }
  editor.finish();
}

void remove_float_barriers(ir::Editor& editor) {
  const auto is_float32 = [&](ir::ValueId id) {
    return editor.graph().type(id).dtype == DType::f32;
  };
  editor.for_each_node([&](const ir::Node& node) {
    if (node.op.as<Cast>() && is_float32(node.inputs[0]) && is_float32(node.outputs[0])) {
      editor.replace_uses(node.outputs[0], node.inputs[0]);
    }
  });
}

}  // namespace junco::passes
