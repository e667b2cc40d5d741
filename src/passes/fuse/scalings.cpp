#include "passes/fuse/scalings.hpp"

#include <cmath>

namespace junco::passes {

std::optional<float> number_of(const ir::Graph& graph, ir::ValueId id) {
  const Tensor* constant = graph.constant(id);
  if (!constant || constant->dtype() != DType::f32 || constant->elements() != 1) return {};
  return constant->values<float>()[0];
}

double factor_in(const Activation& function) {
  if (function.kind == UnaryKind::identity) return 1;
  return function.kind == UnaryKind::linear && function.beta == 0 ? function.alpha : 0;
}

std::optional<Scaled> as_scaling(const ir::Graph& graph, const ir::Node& node) {
  const auto scaled = [&](std::size_t side, double factor) -> std::optional<Scaled> {
    const bool is_moderate = std::abs(factor) > 0x1p-16 && std::abs(factor) < 0x1p16;
    if (!is_moderate || graph.type(node.inputs[side]).dtype != DType::f32) return {};
    return Scaled{node.inputs[side], factor};
  };
  if (graph.type(node.outputs[0]).dtype != DType::f32) return {};
  if (const auto* unary = node.op.as<Unary>()) {
    return scaled(0, factor_in({unary->kind, unary->alpha, unary->beta}));
  }
  if (const auto* binary = node.op.as<Binary>(); binary && binary->kind == BinaryKind::divide) {
    const std::optional<float> divisor = number_of(graph, node.inputs[1]);
    if (divisor) return scaled(0, factor_in(binary->activation) / *divisor);
  }
  const auto* multiply = node.op.as<Multiply>();
  for (std::size_t side = 0; multiply != nullptr && side < 2; ++side) {
    const std::optional<float> factor = number_of(graph, node.inputs[1 - side]);
    if (factor) return scaled(side, factor_in(multiply->activation) * *factor * multiply->scale);
  }
  return {};
}

}  // namespace junco::passes
