#include <algorithm>
#include <cmath>

#include "cases/choices.hpp"
#include "core/dtype.hpp"

namespace junco::test {
namespace {

using enum DType;

DType pick_integer(Random& random) { return pick(random, {i8, u8, i16, u16, i32, u32, i64, u64}); }

Encoding pick_quantized(Random& random, float scale_near) {
  if (!one_in(random, 3)) return pick_bytes(random, scale_near);
  const float scale = scale_near / 200 * pick_real(random, 0.5F, 2);
  return one_in(random, 2) ? Encoding{i16, {scale, pick(random, {0, -7})}}
                           : Encoding{u16, {scale, 30000}};
}

Encoding pick_real_numbers(Random& random) {
  return one_in(random, 2) ? pick_quantized(random, 0.03F)
                           : Encoding{pick(random, {f32, f32, f16, bf16, f64})};
}

Encoding pick_real_like(Random& random, const Encoding& encoding, float scale_near) {
  if (!encoding.quantization) return encoding;
  return one_in(random, 2) ? pick_like(random, encoding, scale_near)
                           : pick_quantized(random, scale_near);
}

/// A vector function is within 1e-6, which may tip a narrow float's rounding by one step.
double tolerance_of(const Activation& function, DType dtype) {
  if (function.kind <= UnaryKind::clamp || dtype == f64) return 0;
  if (dtype == f16) return 0x1p-10;
  return dtype == bf16 ? 0x1p-7 : 1e-6;
}

/// Broadcasts to `shape`.
Shape pick_part_of(Random& random, const Shape& shape) {
  if (one_in(random, 2)) return shape;
  Shape part;
  for (auto axis = static_cast<int>(pick(random, 0, shape.rank())); axis < shape.rank(); ++axis) {
    part.push_back(one_in(random, 3) ? 1 : shape[axis]);
  }
  return part;
}

/// Now and then the operator works in the arena, and so in place where it can.
Case maybe_between_transposes(Random& random, const Op& op, List<Tensor> operands,
                              double tolerance) {
  const bool have_one_rank = std::ranges::all_of(
      operands, [&](const Tensor& x) { return x.shape().rank() == operands[0].shape().rank(); });
  if (!have_one_rank || !one_in(random, 4)) return case_of(op, operands, tolerance);
  Case test{.tolerance = tolerance};
  std::vector<ir::ValueId> ids;
  for (const Tensor& x : operands) ids.push_back(test.add(Transpose{}, {test.input(x)}));
  test.output(test.add(Transpose{}, {test.add(op, ids)}));
  return test;
}

/// Wide integers are often small, so that not every result overflows.
Tensor pick_operand(Random& random, const Encoding& encoding, const Shape& shape) {
  Tensor tensor = pick_wild_tensor(random, encoding, shape, 4);
  if (encoding.quantization || one_in(random, 2)) return tensor;
  visit_dtype(encoding.dtype, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T> && sizeof(T) > 1) {
      for (T& value : tensor.mutable_values<T>()) value >>= pick(random, 0, 8 * sizeof(T) - 1);
    }
  });
  return tensor;
}

Case pair_case(Random& random, Size size, const Op& op, const Encoding& a, const Encoding& b,
               double tolerance = 0) {
  const Shape shape = pick_shape(random, size);
  const Tensor first = pick_operand(random, a, pick_part_of(random, shape));
  const Tensor second = pick_operand(random, b, pick_part_of(random, shape));
  return maybe_between_transposes(random, op, {first, second}, tolerance);
}

template <class Enum>
Enum pick_between(Random& random, Enum first, Enum last) {
  return static_cast<Enum>(pick(random, static_cast<int>(first), static_cast<int>(last)));
}

BinaryKind pick_kind(Random& random, bool for_integers) {
  using enum BinaryKind;
  if (!one_in(random, 4)) return pick_between(random, add, squared_difference);
  if (!for_integers) return pick_between(random, power, atan2);
  return one_in(random, 3) ? pick_between(random, power, remainder)
                           : pick_between(random, bit_and, shift_right);
}

Encoding pick_any(Random& random) {
  if (one_in(random, 2)) return pick_real_numbers(random);
  return {one_in(random, 8) ? boolean : pick_integer(random)};
}

struct Triple {
  DType a;
  DType b;
  DType result;
};

Triple pick_triple(Random& random) {
  const DType dtype = pick_integer(random);
  if (one_in(random, 2)) return {dtype, dtype, dtype};
  return {dtype, pick_integer(random), pick_integer(random)};
}

}  // namespace

Case unary_case(Random& random, Size size) {
  const Shape shape = pick_shape(random, size);
  if (one_in(random, 15)) {
    using enum UnaryKind;
    const UnaryKind kind = pick(random, {abs, square, negate, sign, bit_not});
    const DType dtype = kind == bit_not && one_in(random, 2) ? boolean : pick_integer(random);
    return case_of(Unary{kind}, {pick_operand(random, {dtype}, shape)});
  }
  if (one_in(random, 5)) {
    const Unary clamp{UnaryKind::clamp, pick(random, {-1e30F, -100.5F, 3.F}),
                      pick(random, {99.F, 1e30F})};
    return case_of(clamp, {pick_operand(random, {pick_integer(random)}, shape)});
  }
  const Encoding encoding = pick_real_numbers(random);
  Activation function = pick_function(random);
  if (one_in(random, 2))
    function.kind = pick_between(random, UnaryKind::hard_sigmoid, UnaryKind::atanh);
  const Unary unary{function.kind, function.alpha, function.beta,
                    pick_real_like(random, encoding, 0.01F)};
  return maybe_between_transposes(random, unary, {pick_wild_tensor(random, encoding, shape, 12)},
                                  tolerance_of(function, encoding.dtype));
}

Case binary_case(Random& random, Size size) {
  const Encoding a = pick_real_numbers(random);
  const Activation activation = pick_activation(random);
  const Encoding output = pick_real_like(random, a, 0.06F);
  const Op op =
      one_in(random, 4)
          ? Op(Multiply{.scale = pick(random, {1.F, 1.F / 255, -0.37F}),
                        .activation = activation,
                        .output = output})
          : Op(Binary{
                .kind = pick_kind(random, false), .activation = activation, .output = output});
  return pair_case(random, size, op, a, pick_real_like(random, a, 0.03F),
                   tolerance_of(activation, a.dtype));
}

Case integer_binary_case(Random& random, Size size) {
  if (one_in(random, 30)) {
    using enum BinaryKind;
    const Op op = one_in(random, 6)
                      ? Op(Multiply{})
                      : Op(Binary{pick(random, {minimum, maximum, bit_and, bit_or, bit_xor})});
    return pair_case(random, size, op, {boolean}, {boolean});
  }
  const auto [a, b, result] = pick_triple(random);
  const Binary binary{pick_kind(random, true), pick(random, {Overflow::wrap, Overflow::saturate}),
                      one_in(random, 8) ? Activation::relu6() : Activation{}, Encoding{result}};
  return pair_case(random, size, binary, {a}, {b});
}

Case integer_multiply_case(Random& random, Size size) {
  const auto [a, b, result] = one_in(random, 2) ? pick_triple(random)
                                                : pick<Triple>(random, {{u8, u8, u8},
                                                                        {u8, u8, i16},
                                                                        {u8, i16, i16},
                                                                        {i16, u8, i16},
                                                                        {i16, i16, i16},
                                                                        {i16, i16, i32},
                                                                        {i32, i32, i32}});
  const float power = std::ldexp(1.F, -static_cast<int>(pick(random, 1, 15)));
  const float rare = pick(random, {0.F, 3.F, -0.375F, 0.1F, 1e-20F, 0x1p40F});
  const Multiply multiply{.scale = pick(random, {1.F, 1.F / 255, power, rare}),
                          .overflow = pick(random, {Overflow::wrap, Overflow::saturate}),
                          .rounding = static_cast<Rounding>(pick(random, 0, 2)),
                          .output = Encoding{result}};
  if (one_in(random, 12))
    return pair_case(random, size, multiply, pick_quantized(random, 1), pick_quantized(random, 1));
  return pair_case(random, size, multiply, {a}, {b});
}

Case compare_case(Random& random, Size size) {
  const Compare compare{pick_between(random, Comparison::equal, Comparison::greater_equal)};
  const Encoding a = pick_any(random);
  if (!one_in(random, 4))
    return pair_case(random, size, compare, a, pick_real_like(random, a, 0.03F));
  const Tensor x = pick_operand(random, a, pick_shape(random, size));
  return case_of(compare, {x, x.clone()});
}

Case select_case(Random& random, Size size) {
  const Shape shape = pick_shape(random, size);
  const Encoding encoding = pick_any(random);
  std::vector<Tensor> operands = {pick_tensor(random, {boolean}, pick_part_of(random, shape))};
  for (int i = 0; i < 2; ++i)
    operands.push_back(pick_tensor(random, encoding, pick_part_of(random, shape)));
  return maybe_between_transposes(random, Select{}, operands, 0);
}

Case cast_case(Random& random, Size size) {
  const auto pick_dtype = [&] {
    return one_in(random, 2) ? pick(random, {f32, i32}) : pick_between(random, f32, boolean);
  };
  const DType from = pick_dtype();
  const Tensor x = pick_operand(random, {from}, pick_shape(random, size));
  return case_of(Cast{pick_dtype()}, {x});
}

Case normalize_case(Random& random, Size size) {
  const Shape shape = pick_shape(random, size, 1);
  const DType dtype = pick(random, {f32, f32, f32, f16, bf16});
  // An epsilon this large keeps a short row of nearly equal numbers well conditioned.
  const Normalize normalize{pick(random, 0, shape.rank() - 1), 0.01F, !one_in(random, 3)};
  Case test{.tolerance = 2 * tolerance_of({UnaryKind::rsqrt}, dtype)};
  std::vector<ir::ValueId> operands = {test.input(pick_tensor(random, {dtype}, shape))};
  for (int i = 0; i < 2; ++i) {
    operands.push_back(one_in(random, 4)
                           ? ir::no_value
                           : test.input(pick_tensor(random, {dtype}, pick_part_of(random, shape))));
  }
  test.output(test.add(normalize, operands));
  return test;
}

Case fold_case(Random& random, Size size) {
  using enum ReduceKind;
  const Shape shape = pick_shape(random, size, 1);
  const bool is_running = one_in(random, 2);
  const Encoding encoding = one_in(random, 3)
                                ? pick_quantized(random, 0.03F)
                                : Encoding{one_in(random, 4) ? f64 : pick_integer(random)};
  const ReduceKind kind =
      pick(random, {sum, min, max, is_running ? sum : mean, encoding.quantization ? sum : product});
  const Tensor x = pick_operand(random, encoding, shape);
  const std::int64_t axis = pick(random, 0, shape.rank() - 1);
  if (is_running) return case_of(Accumulate{kind, axis, one_in(random, 2), one_in(random, 2)}, {x});
  const Reduce reduce{kind,
                      {axis, pick(random, 0, shape.rank() - 1)},
                      false,
                      pick_real_like(random, encoding, 0.05F)};
  return case_of(reduce, {x});
}

Case byte_gate_case(Random& random, Size size) {
  const std::int64_t channels = pick(random, {3, 21, 64, 96});
  const std::int64_t rows = (size == Size::small ? 5000 : 400000) / channels;
  std::vector<Tensor> operands = {pick_tensor(random, pick_bytes(random), {2, rows, channels}),
                                  pick_tensor(random, pick_bytes(random), {2, 1, channels})};
  if (one_in(random, 2)) std::swap(operands[0], operands[1]);
  return case_of(Multiply{.activation = pick_activation(random), .output = pick_bytes(random)},
                 operands);
}

Case conversion_case(Random& random, Size size) {
  const Encoding from = one_in(random, 2) ? pick_quantized(random, 0.03F)
                                          : Encoding{pick(random, {f32, f32, f16, bf16})};
  const Tensor x = pick_wild_tensor(random, from, pick_shape(random, size), 6);
  if (from.quantization && one_in(random, 2))
    return case_of(Dequantize{pick(random, {f32, f32, f16, bf16})}, {x});
  const Encoding to = pick_real_like(random, pick_bytes(random), 0.03F);
  if (from.dtype == f32) {  // halfway between two steps, where a reciprocal would round otherwise
    const std::span<float> values = x.mutable_values<float>();
    for (std::size_t i = 1; i < values.size(); i += 2) {
      values[i] = (static_cast<float>(pick(random, -200, 200)) + 0.5F) * to.quantization.scale();
    }
  }
  return case_of(Quantize{to}, {x});
}

}  // namespace junco::test
