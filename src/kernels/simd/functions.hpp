#pragma once

#include "kernels/simd/activations.hpp"
#include "kernels/simd/pieces.hpp"

// Elementary functions over the vector type, for every float.

namespace junco::kernels::JUNCO_ISA {

JUNCO_INLINE F32 with_sign_of(F32 magnitude, F32 x) {
  return bits_as<F32>(bits_as<U32>(magnitude) | (bits_as<U32>(x) & 0x80000000U));
}

JUNCO_INLINE F32 sign(F32 x) {
  return magnitude_of(x) > 0.0F ? with_sign_of(splat<F32>(1.0F), x) : x;
}

/// Half to even.
JUNCO_INLINE F32 round(F32 x) {
  constexpr float whole = 0x1p23F;  // no float from here on has a fraction
  const F32 magnitude = magnitude_of(x);
  return magnitude < whole ? with_sign_of((magnitude + whole) - whole, x) : x;
}

JUNCO_INLINE F32 floor(F32 x) {
  const F32 nearest = round(x);
  return nearest > x ? nearest - 1.0F : nearest;
}

/// `x * 2^-32`, for x from 0 on. A subnormal result is made from its bits, since a multiplication
/// that gives one is slow: adding 2^-94 leaves the last place of x at 2^-117, which is 2^32 of the
/// smallest float.
JUNCO_INLINE F32 scaled_down(F32 x) {
  const auto limit = splat<F32>(0x1p-94F);
  const auto is_small = x < limit;
  const auto subnormal = bits_as<F32>(bits_as<U32>(x + limit) - bits_as<U32>(limit));
  return is_small ? subnormal : max(limit, x) * 0x1p-32F;
}

/// Also where the result is subnormal. Elsewhere both ways give the same bits.
JUNCO_INLINE F32 full_sigmoid(F32 x) {
  if (!is_any_set(x < -87.0F)) return sigmoid(x);
  // The divisor is scaled down, so that the result gets subnormal before that overflows.
  const auto [coarse, fine] = exp2_factors<true, -24>(x * -log2_e);
  return scaled_down(0x1p8F / mul_add(coarse, fine, splat<F32>(0x1p-24F)));
}

JUNCO_INLINE F32 log(F32 x) {
  // x is 2^n (1 + f), with 1 + f between sqrt(1/2) and sqrt(2). Its logarithm is 2 atanh(s), whose
  // series to s^9 is within 3e-9.
  constexpr std::uint32_t root_of_half = 0x3f3504f3;
  const auto is_subnormal = x < __FLT_MIN__;
  const U32 bits = bits_as<U32>(is_subnormal ? x * 0x1p23F : x);
  const I32 exponent = bits_as<I32>(bits - root_of_half) >> 23;
  const I32 n = is_subnormal ? exponent - 23 : exponent;
  const F32 f = bits_as<F32>(bits - (bits_as<U32>(exponent) << 23)) - 1.0F;
  const F32 s = f / (f + 2.0F);
  const F32 tail = s * s * polynomial(s * s, {2.0F / 9, 2.0F / 7, 2.0F / 5, 2.0F / 3});
  const F32 y = mul_add(convert<F32>(n), splat<F32>(0.69314718F), mul_add(s, tail - f, f));
  constexpr float infinity = __builtin_inff();
  const F32 otherwise = x == 0.0F ? splat<F32>(-infinity) : splat<F32>(__builtin_nanf(""));
  return x > 0.0F ? (x < infinity ? y : x) : otherwise;
}

JUNCO_INLINE F32 erf(F32 x) {
  // A minimax fit to log2(1 - erf), within a relative 2e-7 of the result. From 4 on, that is 1.
  const F32 distance = min(splat<F32>(4.0F), magnitude_of(x));
  const F32 fit = polynomial(distance, {0.0001565406F, -0.0008103898F, -0.0014965312F, 0.028584883F,
                                        -0.14851992F, -0.91842544F, -1.6279074F});
  return with_sign_of(magnitude_of(exp2_parts(distance * fit).less_one()), x);
}

/// The cosine if `Shift` is 1, and the sine if it is 0.
template <int Shift>
JUNCO_INLINE F32 sine(F32 x) {
  // The first part of pi / 2 has 33 bits, so up to `far` its product with n is exact.
  constexpr float far = 0x1p20F;
  using Doubles = Vec<double, lanes>;
  const I32 n = round_to_int(x * 0.63661977F);
  const Doubles quarters = __builtin_convertvector(n, Doubles);
  const Doubles rest = (__builtin_convertvector(x, Doubles) - quarters * 0x1.921fb544p0) -
                       quarters * 0x1.0b4611a626331p-34;
  const F32 r = __builtin_convertvector(rest, F32);
  const F32 odd = r * polynomial(r * r, {1.0F / 362880, -1.0F / 5040, 1.0F / 120, -1.0F / 6, 1.0F});
  const F32 even =
      polynomial(r * r, {-1.0F / 3628800, 1.0F / 40320, -1.0F / 720, 1.0F / 24, -1.0F / 2, 1.0F});
  const U32 quadrant = bits_as<U32>(n) + Shift;
  F32 y = (quadrant & 1) == 0 ? odd : even;
  y = (quadrant & 2) == 0 ? y : -y;

  const I32 is_far = magnitude_of(x) > far;
  if (!is_any_set(is_far)) return y;
  for (int i = 0; i < lanes; ++i) {
    if (is_far[i] != 0) y[i] = Shift == 0 ? __builtin_sinf(x[i]) : __builtin_cosf(x[i]);
  }
  return y;
}

}  // namespace junco::kernels::JUNCO_ISA
