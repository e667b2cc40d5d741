#include "formats/tflite/converters/recurrent/fixed_point.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/check.hpp"
#include "core/math.hpp"
#include "formats/common.hpp"

namespace junco::formats::tflite {
namespace {

// These functions are on 16-bit numbers with 15 fractional bits, unless they say otherwise.

constexpr int almost_one = INT16_MAX;
constexpr int quarter = 1 << 13;

int saturate(int x) { return std::clamp(x, INT16_MIN, INT16_MAX); }

int times(int a, int b) { return saturate((a * b + (1 << 14)) >> 15); }

int halved(int x, int bits) { return (x + (1 << (bits - 1)) - (x < 0 ? 1 : 0)) >> bits; }

int fixed(double x) { return static_cast<int>(std::lround(x * (1 << 15))); }

/// exp(-x). A series around -1/8 takes what is left by whole quarters, and then each bit of those
/// has a factor.
int decay(int x, int integer_bits) {
  static const auto factors = [] {
    std::array<int, 8> list{};
    for (int i = 0; i < std::ssize(list); ++i) list[i] = fixed(math::exp(-(1 << i) / 8.0));
    return list;
  }();
  const int quarter_bits = 13 - integer_bits;
  const int quarters = (x - 1) >> quarter_bits;
  if (quarters >= 128) return 0;
  const int offset = quarter / 2 - ((x - (quarters << quarter_bits)) << integer_bits);
  const int square = times(offset, offset);
  const int higher = halved(times(square, square), 2) + times(square, offset);
  const int series = offset + halved(times(higher, fixed(1.0 / 3)) + square, 1);
  int result = saturate(factors[0] + times(factors[0], series));
  for (int bit = 0; bit < 7; ++bit) {
    if ((quarters >> bit & 1) != 0) result = times(result, factors[bit + 1]);
  }
  return result;
}

/// 1 / (2 * (1 + x)), by three turns of Newton's method from the best straight line.
int half_reciprocal(int x) {
  const int half_sum = (x + almost_one + 1) / 2;
  int estimate = fixed(12.0 / 17) + times(half_sum, fixed(-8.0 / 17));
  for (int turn = 0; turn < 3; ++turn) {
    estimate += saturate(4 * times(estimate, quarter - times(half_sum, estimate)));
  }
  return estimate;
}

/// For a function that is symmetric about its value at zero. `mirror` is `f(x) + f(-x)`.
template <class Function>
Tensor table_of(int at_zero, int mirror, const Function& of_positive) {
  constexpr int count = 1 << 16;
  Tensor table({DType::i32, {count}});
  const std::span<std::int32_t> values = table.mutable_values<std::int32_t>();
  values[0] = at_zero;
  for (int x = 1; x <= count / 2; ++x) {
    values[x] = of_positive(x);
    values[count - x] = mirror - values[x];
  }
  return table;
}

Term shifted_with(const Term& x, const Term& bits, const Term& half, const Term& negative_half) {
  const Binary add{BinaryKind::add, Overflow::saturate};
  return x.then(add, {(x < 0).select(negative_half, half)}).with(BinaryKind::shift_right, bits);
}

}  // namespace

Quantization quantization_of(std::string_view role, const Term& x, DType dtype) {
  const TensorType type = x.type();
  check<Unsupported>(type.dtype == dtype && type.quantization && !type.quantization.axis(),
                     "the {} must be {} with one scale, not {}", role, dtype, type.encoding());
  return type.quantization;
}

Term clamped(const Term& x, std::int32_t low, std::int32_t high) {
  return x.then(UnaryKind::clamp, static_cast<float>(low), static_cast<float>(high));
}

Term shifted_right(const Term& x, int bits) {
  const int half = 1 << (bits - 1);
  return shifted_with(x, x.like(bits), x.like(half), x.like(half - 1));
}

Term high_product(const Term& a, const Term& b, int bits) {
  return a.then(Multiply{std::ldexp(1.0F, -bits), Overflow::saturate, Rounding::half_up}, {b});
}

Term integer_product(const Term& x, std::int32_t zero_point, const Term& weights,
                     std::int32_t weights_zero_point) {
  const MatMul product{.transpose_b = true, .output = Encoding{DType::i32}};
  return x.then(product,
                {weights, ir::no_value, x.like(zero_point), weights.like(weights_zero_point)});
}

Rescaler::Rescaler(const std::vector<double>& factors, std::int64_t run) {
  constexpr std::int64_t one = std::int64_t{1} << 31;
  std::vector<std::int32_t> gains, fractions, shifts, halves, negative_halves;
  for (const double factor : factors) {
    check<Unsupported>(factor >= 0 && factor < 0x1p29, "the scales make a factor of {}", factor);
    int exponent = 0;
    std::int64_t fraction = std::llround(std::ldexp(std::frexp(factor, &exponent), 31));
    if (fraction == one) {
      fraction /= 2;
      ++exponent;
    }
    const int shift = std::clamp(-exponent, 0, 31);
    const auto append = [&](std::vector<std::int32_t>& list, std::int64_t value) {
      list.insert(list.end(), run, static_cast<std::int32_t>(value));
    };
    const std::int64_t half = (std::int64_t{1} << shift) / 2;
    append(gains, std::int64_t{1} << std::max(exponent, 0));
    append(fractions, exponent < -31 ? 0 : fraction);
    append(shifts, shift);
    append(halves, half);
    append(negative_halves, std::max<std::int64_t>(half - 1, 0));
  }
  if (std::ranges::count(gains, 1) < std::ssize(gains)) gains_ = list_of(gains);
  fractions_ = list_of(fractions);
  shifts_ = list_of(shifts);
  halves_ = list_of(halves);
  negative_halves_ = list_of(negative_halves);
}

Term Rescaler::operator()(const Term& x) const {
  const auto term = [&](const Tensor& constant) { return Term(x.emitter(), constant); };
  const Term product = high_product(gains_ ? x * term(gains_) : x, term(fractions_), 31);
  return shifted_with(product, term(shifts_), term(halves_), term(negative_halves_));
}

Curve Curve::sigmoid() {
  Curve curve;
  curve.table_ = table_of(2 * quarter, almost_one,
                          [](int x) { return saturate(2 * half_reciprocal(decay(x, 3))); });
  return curve;
}

Curve Curve::tanh(int integer_bits) {
  Curve curve;
  curve.table_ = table_of(0, 0, [&](int x) {
    return saturate(4 * (half_reciprocal(decay(x, integer_bits + 1)) - quarter));
  });
  return curve;
}

Term Curve::operator()(const Term& x) const {
  return Term(x.emitter(), table_).then(Gather{.negative_from_end = true}, {x});
}

}  // namespace junco::formats::tflite
