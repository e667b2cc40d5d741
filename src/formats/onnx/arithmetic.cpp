#include "core/check.hpp"
#include "core/type.hpp"
#include "formats/onnx/operation.hpp"

namespace junco::formats::onnx {
namespace {

/// Before opset 7, only the second operand broadcasts, when asked to, and `axis` may place it.
ir::ValueId placed_operand(const Operation& op) {
  if (op.integer("broadcast").value_or(0) == 0) {
    check(are_compatible(op.type(0).shape, op.type(1).shape),
          "shapes {} and {} differ, and broadcast is not set", op.type(0).shape, op.type(1).shape);
    return op.input(1);
  }
  const std::optional<std::int64_t> axis = op.integer("axis");
  if (!axis || op.type(1).shape.elements() == 1) return op.input(1);
  const std::int64_t first = *axis < 0 ? *axis + op.rank(0) : *axis;
  check(first >= 0 && first <= op.rank(0) - op.rank(1), "{} does not fit at axis {} of {}",
        op.type(1).shape, *axis, op.type(0).shape);
  Ints trailing;
  for (int next = op.rank(1); next < op.rank(0) - first; ++next) trailing.push_back(next);
  return op.add(Unsqueeze{trailing}, {op.input(1)});
}

template <BinaryKind kind>
Op binary() {
  return Binary{kind};
}

Op multiply() { return Multiply{}; }

template <Op (*node)()>
Results arithmetic(const Operation& op) {
  op.check_same_dtype(0, 1);
  return {op.add(node(), op.inputs)};
}

template <Op (*node)()>
Results old_arithmetic(const Operation& op) {
  op.check_same_dtype(0, 1);
  return {op.add(node(), {op.input(0), placed_operand(op)})};
}

// `consumed_inputs` was a hint about memory, and has no bearing on the result.
constexpr std::string_view old_attributes = "axis broadcast consumed_inputs";

constexpr Converter converters[] = {
    {"Add", 7, arithmetic<binary<BinaryKind::add>>, "", 2},
    {"Add", 1, old_arithmetic<binary<BinaryKind::add>>, old_attributes, 2},
    {"Sub", 7, arithmetic<binary<BinaryKind::subtract>>, "", 2},
    {"Sub", 1, old_arithmetic<binary<BinaryKind::subtract>>, old_attributes, 2},
    {"Mul", 7, arithmetic<multiply>, "", 2},
    {"Mul", 1, old_arithmetic<multiply>, old_attributes, 2},
    {"Div", 7, arithmetic<binary<BinaryKind::divide>>, "", 2},
    {"Div", 1, old_arithmetic<binary<BinaryKind::divide>>, old_attributes, 2},
};

}  // namespace

std::span<const Converter> arithmetic_converters() { return converters; }

}  // namespace junco::formats::onnx
