#include "passes/fuse/fusion.hpp"

namespace junco::passes {
namespace {

/// The node, giving `result` with no activation applied.
ir::Node without_activation(ir::Node node, ir::ValueId result) {
  node.op = ir::with_activation(node.op, {});
  node.outputs[0] = result;
  if (!node.body.empty()) node.body.back() = without_activation(node.body.back(), result);
  return node;
}

}  // namespace

void split_activations(const Fuser& fuser) {
  fuser.editor.for_each_node([&](const ir::Node& node) {
    const auto [kind, alpha, beta] = ir::activation_of(node.op);
    if (kind == UnaryKind::identity || node.backend == ir::no_backend ||
        fuser.takes(Fusion::activation, node)) {
      return;
    }
    const ir::ValueId result = node.outputs[0];
    const ir::ValueId plain = fuser.graph.add_value(fuser.graph.type(result));
    fuser.graph.values[plain].symbolic = fuser.graph.values[result].symbolic;
    const int backend = node.backend;
    const ir::Node& before = fuser.editor.insert(node, without_activation(node, plain));
    fuser.editor.replace(node, {.op = Unary{kind, alpha, beta},
                                .inputs = {before.outputs[0]},
                                .outputs = {result},
                                .backend = backend});
  });
}

}  // namespace junco::passes
