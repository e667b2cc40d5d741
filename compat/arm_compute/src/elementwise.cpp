#include "arm_compute/detail/elementwise.h"

#include <cmath>

#include "arm_compute/src/builder.hpp"

namespace arm_compute::detail {
namespace {

Overflow overflow_of(ConvertPolicy policy) {
  return policy == ConvertPolicy::WRAP ? Overflow::wrap : Overflow::saturate;
}

Rounding rounding_of(RoundingPolicy policy) {
  if (policy == RoundingPolicy::TO_ZERO) return Rounding::toward_zero;
  return policy == RoundingPolicy::TO_NEAREST_UP ? Rounding::half_up : Rounding::half_even;
}

/// `op` is a Binary or a Multiply.
template <class Arithmetic>
void combine(Builder& builder, Arithmetic op, In left, In right, Out output,
             const ActivationLayerInfo& activation = {}) {
  const Term a = builder.input(left, "a");
  const Term b = builder.input(right, "b");
  op.output =
      builder.encoding_for(output, (size_of(b.dtype()) > size_of(a.dtype()) ? b : a).encoding());
  builder.output(output, activated(a.then(op, {b}), activation));
}

void map(Builder& builder, Unary op, In input, Out output) {
  const Term x = builder.input(input);
  op.output = builder.encoding_for(output, x.encoding());
  builder.output(output, x.then(op));
}

Term truth_of(Builder& builder, In operand, const char* role) {
  const Term x = builder.input(operand, role);
  require(x.encoding() == Encoding{DType::u8}, "{} must be U8", role);
  return x.as({DType::boolean});
}

void logical(Builder& builder, BinaryKind kind, In left, In right, Out output) {
  const Term a = truth_of(builder, left, "a");
  builder.output(output, a.with(kind, truth_of(builder, right, "b")).as({DType::u8}));
}

Comparison comparison_of(ComparisonOperation operation) {
  switch (operation) {
    case ComparisonOperation::Equal: return Comparison::equal;
    case ComparisonOperation::NotEqual: return Comparison::not_equal;
    case ComparisonOperation::Greater: return Comparison::greater;
    case ComparisonOperation::GreaterEqual: return Comparison::greater_equal;
    case ComparisonOperation::Less: return Comparison::less;
    case ComparisonOperation::LessEqual: return Comparison::less_equal;
  }
  throw BadInput("there is no such comparison");
}

UnaryKind kind_of(ElementWiseUnary operation) {
  switch (operation) {
    case ElementWiseUnary::RSQRT: return UnaryKind::rsqrt;
    case ElementWiseUnary::EXP: return UnaryKind::exp;
    case ElementWiseUnary::NEG: return UnaryKind::negate;
    case ElementWiseUnary::LOG: return UnaryKind::log;
    case ElementWiseUnary::ABS: return UnaryKind::abs;
    case ElementWiseUnary::SIN: return UnaryKind::sin;
    case ElementWiseUnary::ROUND: return UnaryKind::round;
    default: throw BadInput("there is no such operation");
  }
}

}  // namespace

void build_ActivationLayer(Builder& builder, Out input, Out output,
                           const ActivationLayerInfo& activation) {
  map(builder, unary_of(activation), input, output ? output : input);
}

void build_unary(Builder& builder, In input, Out output, ElementWiseUnary operation) {
  if (operation == ElementWiseUnary::LOGICAL_NOT) return build_LogicalNot(builder, input, output);
  map(builder, {kind_of(operation)}, input, output);
}

void build_Floor(Builder& builder, In input, Out output) {
  map(builder, {UnaryKind::floor}, input, output);
}

void build_PReluLayer(Builder& builder, In input, In alpha, Out output) {
  combine(builder, Binary{BinaryKind::prelu}, input, alpha, output);
}

void build_ArithmeticAddition(Builder& builder, In a, In b, Out output, ConvertPolicy overflow,
                              const ActivationLayerInfo& activation) {
  combine(builder, Binary{BinaryKind::add, overflow_of(overflow)}, a, b, output, activation);
}

void build_ArithmeticSubtraction(Builder& builder, In a, In b, Out output, ConvertPolicy overflow,
                                 const ActivationLayerInfo& activation) {
  combine(builder, Binary{BinaryKind::subtract, overflow_of(overflow)}, a, b, output, activation);
}

void build_PixelWiseMultiplication(Builder& builder, In a, In b, Out output, float scale,
                                   ConvertPolicy overflow, RoundingPolicy rounding,
                                   const ActivationLayerInfo& activation) {
  // For integers, whatever is this close stands for exactly 1/255.
  constexpr float one_255th = 1.0F / 255;
  const Encoding encoding = encoding_of(builder.info(a, "a"));
  const bool is_integer = !is_float(encoding.dtype) && !encoding.quantization;
  if (is_integer && std::abs(scale - one_255th) < 1e-5F) scale = one_255th;
  combine(builder, Multiply{scale, overflow_of(overflow), rounding_of(rounding)}, a, b, output,
          activation);
}

void build_ComplexPixelWiseMultiplication(Builder& builder, In a, In b, Out output,
                                          const ActivationLayerInfo& activation) {
  builder.use_complex_numbers();
  const Term x = builder.input(a, "a");
  const Term y = builder.input(b, "b");
  require(is_float(x.dtype()), "a must be float");
  const auto real = [](const Term& z) { return z.slice(-1, 0, 1); };
  const auto imaginary = [](const Term& z) { return z.slice(-1, 1, 2); };
  const Term product = (real(x) * real(y) - imaginary(x) * imaginary(y))
                           .then(Concat{-1}, {real(x) * imaginary(y) + imaginary(x) * real(y)});
  builder.output(output, activated(product, activation));
}

void build_ElementwiseMax(Builder& builder, In a, In b, Out output,
                          const ActivationLayerInfo& activation) {
  combine(builder, Binary{BinaryKind::maximum}, a, b, output, activation);
}

void build_ElementwiseMin(Builder& builder, In a, In b, Out output,
                          const ActivationLayerInfo& activation) {
  combine(builder, Binary{BinaryKind::minimum}, a, b, output, activation);
}

void build_ElementwiseSquaredDiff(Builder& builder, In a, In b, Out output,
                                  const ActivationLayerInfo& activation) {
  combine(builder, Binary{BinaryKind::squared_difference}, a, b, output, activation);
}

void build_ElementwiseDivision(Builder& builder, In a, In b, Out output,
                               const ActivationLayerInfo& activation) {
  combine(builder, Binary{BinaryKind::divide}, a, b, output, activation);
}

void build_ElementwisePower(Builder& builder, In a, In b, Out output,
                            const ActivationLayerInfo& activation) {
  combine(builder, Binary{BinaryKind::power}, a, b, output, activation);
}

void build_BitwiseAnd(Builder& builder, In a, In b, Out output) {
  combine(builder, Binary{BinaryKind::bit_and}, a, b, output);
}

void build_BitwiseOr(Builder& builder, In a, In b, Out output) {
  combine(builder, Binary{BinaryKind::bit_or}, a, b, output);
}

void build_BitwiseXor(Builder& builder, In a, In b, Out output) {
  combine(builder, Binary{BinaryKind::bit_xor}, a, b, output);
}

void build_LogicalAnd(Builder& builder, In a, In b, Out output) {
  logical(builder, BinaryKind::bit_and, a, b, output);
}

void build_LogicalOr(Builder& builder, In a, In b, Out output) {
  logical(builder, BinaryKind::bit_or, a, b, output);
}

void build_BitwiseNot(Builder& builder, In input, Out output) {
  map(builder, {UnaryKind::bit_not}, input, output);
}

void build_LogicalNot(Builder& builder, In input, Out output) {
  builder.output(output,
                 truth_of(builder, input, "input").then(UnaryKind::bit_not).as({DType::u8}));
}

void build_AddMulAdd(Builder& builder, In a, In b, In factors, In terms, Out sum, Out output,
                     ConvertPolicy, const ActivationLayerInfo& activation) {
  const Term x = builder.input(a, "a");
  require(is_float(x.dtype()) || x.encoding().quantization, "a must be float or quantized");
  const Term added = x.real() + builder.input(b, "b").real();
  const Term scaled = added * builder.input(factors, "factors", exactly(1)).real();
  const Term y = activated(scaled + builder.input(terms, "terms", exactly(1)).real(), activation);
  if (sum) builder.output(sum, added.as(builder.encoding_for(sum, x.encoding(), "sum")), "sum");
  builder.output(output, y.as(builder.encoding_for(output, x.encoding())));
}

void build_Select(Builder& builder, In condition, In a, In b, Out output) {
  const Term x = builder.stored(a, "a");
  const Term y = builder.stored(b, "b");
  Term choice = truth_of(builder, condition, "condition");
  if (choice.rank() == 1) {
    Ints extents(x.rank(), 1);
    extents[0] = choice.known_extent(0);
    choice = choice.reshape(extents);
  }
  builder.moved(output, choice.then(Select{}, {x, y}));
}

void build_ElementwiseComparison(Builder& builder, In a, In b, Out output,
                                 ComparisonOperation operation) {
  const Term x = builder.input(a, "a");
  const Term holds = x.then(Compare{comparison_of(operation)}, {builder.input(b, "b")});
  builder.output(output, holds.as({DType::u8}) * 255);
}

}  // namespace arm_compute::detail
