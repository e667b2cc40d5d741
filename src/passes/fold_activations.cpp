#include <algorithm>
#include <numeric>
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

void fold_activations(ir::Graph& graph) {
  const std::vector<int> producers = ir::find_producers(graph);
  std::vector<int> uses = ir::count_uses(graph);
  // For each value, the one that its users are to read.
  std::vector<ir::ValueId> replacement(graph.values.size());
  std::iota(replacement.begin(), replacement.end(), 0);

  for (ir::Node& node : graph.nodes) {
    for (ir::ValueId& id : node.inputs) {
      if (id != ir::no_value) id = replacement[id];
    }
    const Unary* unary = node.op.as<Unary>();
    if (!unary) continue;
    const ir::ValueId before = node.inputs[0];
    const ir::ValueId after = node.outputs[0];
    if (producers[before] < 0 || uses[before] != 1) continue;
    if (graph.type(before).encoding() != graph.type(after).encoding()) continue;
    if (!absorb(graph.nodes[producers[before]].op, {unary->kind, unary->alpha, unary->beta})) {
      continue;
    }
    replacement[after] = before;
    uses[before] = uses[after];
  }
  for (ir::Port& output : graph.outputs) output.value = replacement[output.value];
}

}  // namespace junco::passes
