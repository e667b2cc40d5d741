#include "core/check.hpp"
#include "core/type.hpp"
#include "formats/common.hpp"
#include "formats/formulas.hpp"
#include "formats/integer_division.hpp"
#include "formats/onnx/file/tensors.hpp"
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

template <Comparison kind>
Op compare() {
  return Compare{kind};
}

Op multiply() { return Multiply{}; }

ir::ValueId second_operand(const Op& node, const Term& a, const Term& b) {
  return node.as<Binary>() != nullptr ? checked_operand(node.as<Binary>()->kind, a, b) : b;
}

template <Op (*node)()>
Results arithmetic(const Operation& op) {
  op.check_same_dtype(0, 1);
  return {op.compute(node(), {op[0], second_operand(node(), op[0], op[1])})};
}

template <Op (*node)()>
Results old_arithmetic(const Operation& op) {
  op.check_same_dtype(0, 1);
  return {op.add(node(), {op[0], second_operand(node(), op[0], {op, placed_operand(op)})})};
}

template <BinaryKind kind>
Results logical(const Operation& op) {
  check(op.type(0).dtype == DType::boolean, "operands must be bool, not {}", op.type(0).dtype);
  return op.opset < 7 ? old_arithmetic<binary<kind>>(op) : arithmetic<binary<kind>>(op);
}

Results raise(const Operation& op) {
  return {power(op[0], op.opset < 7 ? Term(op, placed_operand(op)) : op[1])};
}

Results modulo(const Operation& op) {
  const std::int64_t truncates = op.integer("fmod").value_or(0);
  check(truncates == 0 || truncates == 1, "fmod must be 0 or 1, not {}", truncates);
  return truncates == 1 ? arithmetic<binary<BinaryKind::remainder>>(op)
                        : arithmetic<binary<BinaryKind::modulo>>(op);
}

Results shift(const Operation& op) {
  const std::string_view direction = op.text("direction").value_or("");
  if (direction == "LEFT") return arithmetic<binary<BinaryKind::shift_left>>(op);
  check(direction == "RIGHT", R"(direction must be "LEFT" or "RIGHT", not "{}")", direction);
  return arithmetic<binary<BinaryKind::shift_right>>(op);
}

/// Before opset 7, a list of slopes has one for each channel.
Results old_prelu(const Operation& op) {
  op.check_same_dtype(0, 1);
  const int trailing = op.rank(1) == 1 ? op.rank(0) - 2 : 0;
  return {op[0].with(BinaryKind::prelu, with_trailing_axes(op[1], trailing))};
}

template <BinaryKind kind>
Results variadic(const Operation& op) {
  return {fold_operands(op, kind)};
}

Results mean(const Operation& op) {
  return {fold_operands(op, BinaryKind::add) / op.inputs.size()};
}

Results where(const Operation& op) { return {op[0].select(op[1], op[2])}; }

DType target_of(const Operation& op) {
  const std::optional<std::int64_t> to = op.integer("to");
  check(to.has_value(), "attribute \"to\" is required");
  return dtype_from(*to);
}

Results cast(const Operation& op) { return {op[0].rounded_to(target_of(op))}; }

Results cast_like(const Operation& op) { return {op[0].rounded_to(op.type(1).dtype)}; }

Results bit_cast(const Operation& op) {
  const DType to = target_of(op);
  // A byte other than 0 and 1 is no bool, and becomes true.
  return {op[0].then(Reinterpret{{to == DType::boolean ? DType::u8 : to}}).cast(to)};
}

// `consumed_inputs` was a hint about memory, and has no bearing on the result.
constexpr std::string_view old_attributes = "axis broadcast consumed_inputs";

constexpr Converter arithmetic_table[] = {
    {"Add", 7, arithmetic<binary<BinaryKind::add>>, "", 2},
    {"Add", 1, old_arithmetic<binary<BinaryKind::add>>, old_attributes, 2},
    {"Sub", 7, arithmetic<binary<BinaryKind::subtract>>, "", 2},
    {"Sub", 1, old_arithmetic<binary<BinaryKind::subtract>>, old_attributes, 2},
    {"Mul", 7, arithmetic<multiply>, "", 2},
    {"Mul", 1, old_arithmetic<multiply>, old_attributes, 2},
    {"Div", 7, arithmetic<binary<BinaryKind::divide>>, "", 2},
    {"Div", 1, old_arithmetic<binary<BinaryKind::divide>>, old_attributes, 2},
    {"Pow", 7, raise, "", 2},
    {"Pow", 1, raise, old_attributes, 2},
    {"Mod", 10, modulo, "fmod", 2},
    {"PRelu", 7, arithmetic<binary<BinaryKind::prelu>>, "", 2},
    {"PRelu", 1, old_prelu, "", 2},
    {"Min", 1, variadic<BinaryKind::minimum>, "", 1, any_number},
    {"Max", 1, variadic<BinaryKind::maximum>, "", 1, any_number},
    {"Sum", 1, variadic<BinaryKind::add>, "", 1, any_number},
    {"Mean", 1, mean, "", 1, any_number},
    {"And", 7, logical<BinaryKind::bit_and>, "", 2},
    {"And", 1, logical<BinaryKind::bit_and>, old_attributes, 2},
    {"Or", 7, logical<BinaryKind::bit_or>, "", 2},
    {"Or", 1, logical<BinaryKind::bit_or>, old_attributes, 2},
    {"Xor", 7, logical<BinaryKind::bit_xor>, "", 2},
    {"Xor", 1, logical<BinaryKind::bit_xor>, old_attributes, 2},
    {"BitwiseAnd", 18, arithmetic<binary<BinaryKind::bit_and>>, "", 2},
    {"BitwiseOr", 18, arithmetic<binary<BinaryKind::bit_or>>, "", 2},
    {"BitwiseXor", 18, arithmetic<binary<BinaryKind::bit_xor>>, "", 2},
    {"Equal", 7, arithmetic<compare<Comparison::equal>>, "", 2},
    {"Equal", 1, old_arithmetic<compare<Comparison::equal>>, old_attributes, 2},
    {"Less", 7, arithmetic<compare<Comparison::less>>, "", 2},
    {"Less", 1, old_arithmetic<compare<Comparison::less>>, old_attributes, 2},
    {"Greater", 7, arithmetic<compare<Comparison::greater>>, "", 2},
    {"Greater", 1, old_arithmetic<compare<Comparison::greater>>, old_attributes, 2},
    {"LessOrEqual", 12, arithmetic<compare<Comparison::less_equal>>, "", 2},
    {"GreaterOrEqual", 12, arithmetic<compare<Comparison::greater_equal>>, "", 2},
    {"BitShift", 11, shift, "direction", 2},
    {"Where", 9, where, "", 3},
    // `saturate` and `round_mode` bear only on 8-bit floats, which are refused.
    {"Cast", 6, cast, "to saturate round_mode"},
    {"CastLike", 15, cast_like, "saturate round_mode", 2},
    {"BitCast", 26, bit_cast, "to"},
};

}  // namespace

std::span<const Converter> arithmetic_converters() { return arithmetic_table; }

}  // namespace junco::formats::onnx
