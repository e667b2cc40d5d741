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

template <class V>
JUNCO_INLINE V prelu(V x, V slope) {
  return x < 0 ? x * slope : x;
}

/// exp(x) as `scale * (1 + fraction)`, for x up to 88. The scale is 0 below about -87.7.
struct ExpParts {
  F32 scale;
  F32 fraction;
};

JUNCO_INLINE ExpParts exp_parts(F32 x) {
  constexpr float log2_e = 0x1.715476p0F;
  constexpr float ln2_high = 0x1.62e4p-1F;  // short, so that its product with n is exact
  constexpr float ln2_low = 0x1.7f7d1cp-20F;
  x = clamp(x, -88.0F, 88.0F);
  const I32 whole = round_to_int(x * log2_e);
  const F32 n = convert<F32>(whole);
  const F32 r = mul_add(n, splat<F32>(-ln2_low), mul_add(n, splat<F32>(-ln2_high), x));

  // The Taylor series to r^7 is within 6e-9 for |r| <= ln(2) / 2.
  constexpr float coefficients[] = {1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 1.0F / 2};
  F32 series = splat<F32>(1.0F / 5040);
  JUNCO_UNROLL
  for (const float coefficient : coefficients) series = mul_add(series, r, splat<F32>(coefficient));
  return {bits_as<F32>((bits_as<U32>(whole) + 127) << 23), mul_add(series * r, r, r)};
}

/// For x up to 88.
JUNCO_INLINE F32 exp(F32 x) {
  const auto [scale, fraction] = exp_parts(x);
  return mul_add(scale, fraction, scale);
}

JUNCO_INLINE F32 sigmoid(F32 x) { return 1.0F / (1.0F + exp(-x)); }

/// exp(x) - 1, which keeps its digits near 0.
JUNCO_INLINE F32 exp_less_one(F32 x) {
  const auto [scale, fraction] = exp_parts(x);
  return mul_add(scale, fraction, scale - 1.0F);
}

JUNCO_INLINE F32 tanh(F32 x) {
  const F32 rise = exp_less_one(x + x);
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
