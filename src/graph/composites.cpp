#include "graph/composites.hpp"

#include "ops/dispatch.hpp"

namespace junco::ir {
namespace {

using WithActivation = TypeList<Conv, ConvTranspose, MatMul, Pool, Binary, Multiply>;

}  // namespace

bool is_elementwise(const Op& op) {
  return visit(op, ElementwiseOperators(), [](const auto&) {});
}

bool are_equal(const Op& a, const Op& b) {
  if (a.index() != b.index()) return false;
  bool is_equal = !is_composite(a) && ops::are_equal(a, b);
  visit(a, Composites(), [&]<class T>(const T& own) { is_equal = own == *as<T>(b); });
  return is_equal;
}

Activation activation_of(const Op& op) {
  if (const auto* product = as<Product>(op)) return product->epilogue.activation;
  Activation activation;
  visit(op, WithActivation(), [&](const auto& own) { activation = own.activation; });
  return activation;
}

Op with_activation(const Op& op, const Activation& activation) {
  Op changed = op;
  visit(op, WithActivation(), [&](auto copy) {
    copy.activation = activation;
    changed = std::move(copy);
  });
  visit(op, TypeList<Product>(), [&](Product copy) {
    copy.epilogue.activation = activation;
    changed = composite(std::move(copy));
  });
  return changed;
}

Epilogue epilogue_of(const Node& node) {
  const auto* product = as<Product>(node.op);
  return product != nullptr ? product->epilogue : Epilogue{.activation = activation_of(node.op)};
}

}  // namespace junco::ir
