#include <algorithm>
#include <optional>

#include "passes/passes.hpp"

namespace junco::passes {
namespace {

/// False too if a bound is NaN.
bool is_ordered_clamp(const Activation& function) {
  return function.kind == UnaryKind::clamp && function.alpha <= function.beta;
}

/// One function that does what `first` and then `second` do, if there is one. Rounding keeps the
/// order of numbers, so two clamps merge exactly in any encoding.
std::optional<Activation> compose(const Activation& first, const Activation& second) {
  if (first.kind == UnaryKind::identity) return second;
  if (!is_ordered_clamp(first) || !is_ordered_clamp(second)) return {};
  return Activation::clamp(std::clamp(first.alpha, second.alpha, second.beta),
                           std::clamp(first.beta, second.alpha, second.beta));
}

/// Makes `op` also apply `function`, if it is a `T` that can.
template <class T>
bool absorb_as(Op& op, const Activation& function) {
  if (!op.as<T>()) return false;
  T fused = *op.as<T>();
  const std::optional<Activation> both = compose(fused.activation, function);
  if (!both) return false;
  fused.activation = *both;
  op = std::move(fused);
  return true;
}

bool absorb(Op& op, const Activation& function) {
  return absorb_as<Conv>(op, function) || absorb_as<MatMul>(op, function) ||
         absorb_as<Pool>(op, function) || absorb_as<Binary>(op, function) ||
         absorb_as<Multiply>(op, function) || absorb_as<ConvTranspose>(op, function);
}

}  // namespace

void fold_activations(ir::Editor& editor) {
  const ir::Graph& graph = editor.graph();
  editor.for_each_node([&](const ir::Node& node) {
    const Unary* unary = node.op.as<Unary>();
    if (!unary) return;
    const ir::ValueId before = node.inputs[0];
    const ir::ValueId after = node.outputs[0];
    const ir::Node* producer = editor.private_producer(before);
    if (!producer || graph.type(before).encoding() != graph.type(after).encoding()) return;
    Op fused = producer->op;
    if (!absorb(fused, {unary->kind, unary->alpha, unary->beta})) return;
    editor.replace(*producer, std::move(fused), producer->inputs);
    editor.replace_uses(after, before);
  });
}

}  // namespace junco::passes
