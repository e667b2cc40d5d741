#pragma once

#include "kernels/simd/ops.hpp"

// Float functions over the vector type. NaN gives NaN.

namespace junco::kernels::JUNCO_ISA {

template <class V>
JUNCO_INLINE V clamp(V x, V low, V high) {
  return min(high, max(low, x));
}

JUNCO_INLINE F32 clamp(F32 x, float low, float high) {
  return clamp(x, splat<F32>(low), splat<F32>(high));
}

template <class V>
JUNCO_INLINE auto is_nan(V x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

template <class V>
JUNCO_INLINE V min_or_nan(V a, V b) {
  return bits_as<V>(bits_as<decltype(is_nan(a))>(min(a, b)) | is_nan(a));
}

template <class V>
JUNCO_INLINE V max_or_nan(V a, V b) {
  return bits_as<V>(bits_as<decltype(is_nan(a))>(max(a, b)) | is_nan(a));
}

#if defined(JUNCO_NEON)
JUNCO_INLINE F32 min_or_nan(F32 a, F32 b) { return min(a, b); }
JUNCO_INLINE F32 max_or_nan(F32 a, F32 b) { return max(a, b); }
#endif

template <class V>
JUNCO_INLINE V prelu(V x, V slope) {
  return x < 0 ? x * slope : x;
}

/// From the highest power's coefficient down.
template <int Count>
JUNCO_INLINE F32 polynomial(F32 x, const float (&coefficients)[Count]) {
  F32 sum = splat<F32>(coefficients[0]);
  JUNCO_UNROLL
  for (int i = 1; i < Count; ++i) sum = mul_add(sum, x, splat<F32>(coefficients[i]));
  return sum;
}

constexpr float log2_e = 0x1.715476p0F;

/// Adding this rounds a small number to a whole one, and leaves the exponent of 2 to that power in
/// the lowest bits. -127 gives the exponent of 0, and 128 that of infinity.
constexpr float exponent_shifter = 0x1.8p23F + 127;

JUNCO_INLINE F32 power_from(F32 shifted) { return bits_as<F32>(bits_as<U32>(shifted) << 23); }

/// A power as `scale * (1 + fraction)`.
struct ExpParts {
  F32 scale;
  F32 fraction;

  JUNCO_INLINE F32 value() const { return mul_add(scale, fraction, scale); }
  /// Keeps its digits near 0.
  JUNCO_INLINE F32 less_one() const { return mul_add(scale, fraction, scale - 1.0F); }
};

/// Of exp(x), for x up to 88. The scale is 0 below about -87.7.
JUNCO_INLINE ExpParts exp_parts(F32 x) {
  constexpr float ln2_high = 0x1.62e4p-1F;  // short, so that its product with n is exact
  constexpr float ln2_low = 0x1.7f7d1cp-20F;
  x = clamp(x, -88.0F, 88.0F);
  const F32 shifted = mul_add(x, splat<F32>(log2_e), splat<F32>(exponent_shifter));
  const F32 n = shifted - exponent_shifter;
  const F32 r = mul_add(n, splat<F32>(-ln2_low), mul_add(n, splat<F32>(-ln2_high), x));
  // A minimax fit, with which the fraction is within a relative 1.3e-8.
  const F32 fit =
      polynomial(r, {0.0013882526F, 0.008366541F, 0.0416672F, 0.16666543F, 0.49999997F});
  return {power_from(shifted), mul_add(fit * r, r, r)};
}

/// Also where the result is subnormal or overflows, which `exp_parts` does not reach.
JUNCO_INLINE F32 exp(F32 x) {
  const auto is_small = x < -80.0F;
  const auto is_large = x > 80.0F;
  const F32 y = exp_parts(is_small ? x + 32.0F : is_large ? x - 1.0F : x).value();
  return y * (is_small   ? splat<F32>(1.2664166e-14F)
              : is_large ? splat<F32>(2.7182818F)
                         : splat<F32>(1.0F));
}

/// Of 2^x, for x from -127 to 128. The minimax fit has the fraction to a relative 4.3e-7.
JUNCO_INLINE ExpParts exp2_parts(F32 x) {
  const F32 shifted = x + exponent_shifter;
  const F32 r = x - (shifted - exponent_shifter);
  return {power_from(shifted),
          r * polynomial(r, {0.0013333551F, 0.009666252F, 0.055505004F, 0.24022351F, 0.6931471F})};
}

/// A power as a product, whose multiplication the caller may fuse with an addition.
struct PowerFactors {
  F32 coarse;
  F32 fine;
};

/// Of 2^(x + Shift), to a relative 3e-7, for exponents from -126 to 127. Beyond, the product is
/// smaller still or 0, and larger still or infinite.
template <bool MayBePositive, int Shift = 0>
JUNCO_INLINE PowerFactors exp2_factors(F32 x) {
#if defined(__AVX512F__)
  // The nearest 32nd picks from 2^(i / 32), and `scalef` takes its floor. Neither needs bounds.
  constexpr F32 low = {1.0F,       1.0218972F, 1.0442737F, 1.0671405F, 1.0905077F, 1.1143868F,
                       1.1387886F, 1.1637249F, 1.1892071F, 1.2152474F, 1.2418578F, 1.269051F,
                       1.2968396F, 1.3252367F, 1.3542556F, 1.38391F};
  constexpr F32 high = {1.4142135F, 1.4451808F, 1.4768262F, 1.5091645F, 1.5422108F, 1.5759809F,
                        1.6104903F, 1.6457555F, 1.6817929F, 1.7186193F, 1.7562522F, 1.7947091F,
                        1.8340081F, 1.8741677F, 1.9152066F, 1.9571441F};
  constexpr float shifter = 0x1.8p18F;
  const F32 shifted = x + shifter;
  const F32 entry = _mm512_permutex2var_ps(low, raw(shifted), high);
  const F32 r = _mm512_reduce_ps(x, 5 << 4 | _MM_FROUND_NO_EXC);
  return {_mm512_scalef_ps(entry, shifted - (shifter - Shift)),
          polynomial(r, {0.2402265F, 0.6931574F, 1.0F})};
#else
  // With no large results to hold, some of the exponent moves to the fine factor. The product can
  // then be subnormal, which the coarse factor cannot.
  constexpr int moved = MayBePositive ? 0 : 32;
  constexpr float unit = MayBePositive ? 1 : 0x1p-32F;
  constexpr float offset = Shift + moved;
  x = max(splat<F32>(-127 - offset), MayBePositive ? min(splat<F32>(128 - offset), x) : x);
  const F32 shifted = x + (exponent_shifter + offset);
  const F32 r = x - (shifted - (exponent_shifter + offset));
  return {power_from(shifted),
          polynomial(r, {0.0013333551F * unit, 0.009666252F * unit, 0.055505004F * unit,
                         0.24022351F * unit, 0.6931471F * unit, unit})};
#endif
}

/// 2^x, for x up to 0, down through the subnormal numbers.
JUNCO_INLINE F32 decay2(F32 x) {
  const auto [coarse, fine] = exp2_factors<false>(x);
  return coarse * fine;
}

JUNCO_INLINE F32 one_plus_exp2(F32 x) {
  const auto [coarse, fine] = exp2_factors<true>(x);
  return mul_add(coarse, fine, splat<F32>(1.0F));
}

/// For a product's gates. It is 0 below about -88.
JUNCO_INLINE F32 sigmoid(F32 x) { return 1.0F / one_plus_exp2(x * -log2_e); }

JUNCO_INLINE F32 tanh(F32 x) {
  // From 2^26 on, the quotient rounds to 1.
  const F32 rise = exp2_parts(clamp(x * (2 * log2_e), -26.0F, 26.0F)).less_one();
  return rise / (rise + 2.0F);
}

/// Combines a vector's elements, in a tree.
template <class V, class Combine>
JUNCO_INLINE auto reduce_lanes(V vector, const Combine& combine) {
  if constexpr (sizeof vector == 2 * sizeof vector[0]) {
    return combine(vector[0], vector[1]);
  } else {
    using Element = decltype(combine(vector[0], vector[1]));
    using Half = Vec<Element, sizeof vector / sizeof(Element) / 2>;
    const auto* bytes = reinterpret_cast<const std::byte*>(&vector);
    return reduce_lanes(combine(load<Half>(bytes), load<Half>(bytes + sizeof(Half))), combine);
  }
}

template <class V>
JUNCO_INLINE auto sum_of_lanes(V vector) {
  return reduce_lanes(vector, [](auto a, auto b) { return static_cast<decltype(a)>(a + b); });
}

template <class V>
JUNCO_INLINE auto max_of_lanes(V vector) {
  return reduce_lanes(vector, [](auto a, auto b) { return max(a, b); });
}

}  // namespace junco::kernels::JUNCO_ISA
