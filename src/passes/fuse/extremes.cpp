#include <unordered_map>

#include "passes/fuse/fusion.hpp"

namespace junco::passes {
namespace {

/// Whether the node takes the minimum or the maximum of all of a float32 tensor.
bool finds_extreme(const ir::Graph& graph, const ir::Node& node) {
  const auto* reduce = node.op.as<Reduce>();
  if (reduce == nullptr || (reduce->kind != ReduceKind::min && reduce->kind != ReduceKind::max)) {
    return false;
  }
  const TensorType& input = graph.type(node.inputs[0]);
  return input.dtype == DType::f32 && input.shape.elements() > 1 &&
         graph.type(node.outputs[0]).shape.elements() == 1;
}

ReduceKind kind_of(const ir::Node& reduce) { return reduce.op.as<Reduce>()->kind; }

}  // namespace

void fuse_extremes(const Fuser& fuser) {
  std::unordered_map<ir::ValueId, const ir::Node*> unpaired;
  fuser.editor.for_each_node([&](const ir::Node& node) {
    if (!finds_extreme(fuser.graph, node) || !fuser.takes(Fusion::extremes, node)) return;
    const ir::Node& first = *unpaired.try_emplace(node.inputs[0], &node).first->second;
    if (kind_of(first) == kind_of(node)) return;
    unpaired.erase(node.inputs[0]);
    ir::Node both{.op = ir::composite(ir::Extremes{}),
                  .inputs = {node.inputs[0]},
                  .outputs = {first.outputs[0], node.outputs[0]},
                  .name = ir::describe(first) + ", " + ir::describe(node),
                  .backend = node.backend};
    if (kind_of(first) == ReduceKind::max) std::swap(both.outputs[0], both.outputs[1]);
    fuser.editor.replace(first, std::move(both));
  });
}

}  // namespace junco::passes
