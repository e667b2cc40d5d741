#pragma once

#include "kernels/simd/math.hpp"

// Activations over the vector type. NaN gives NaN, and an infinity gives the limit.

namespace junco::kernels::JUNCO_ISA {

JUNCO_INLINE F32 magnitude_of(F32 x) { return bits_as<F32>(bits_as<I32>(x) & 0x7fffffff); }

JUNCO_INLINE F32 hard_swish(F32 x) {
  const F32 floored = max(splat<F32>(-3.0F), x);
  return floored * min(splat<F32>(1.0F), (floored + 3.0F) * (1.0F / 6));
}

JUNCO_INLINE F32 softplus(F32 x) {
  // log(1 + t) is 2 atanh(s). With s at most 1/3, the series to s^13 is within 2e-8 of it.
  const F32 t = exp(-magnitude_of(x));
  const F32 s = t / (t + 2.0F);
  const F32 least = max(s, splat<F32>(0x1p-32F));  // whose square is not subnormal, and so slow
  const F32 series = polynomial(
      least * least, {2.0F / 13, 2.0F / 11, 2.0F / 9, 2.0F / 7, 2.0F / 5, 2.0F / 3, 2.0F});
  return mul_add(s, series, max(F32{}, x));
}

JUNCO_INLINE F32 elu(F32 x, F32 alpha) { return x < 0.0F ? alpha * exp_parts(x).less_one() : x; }

JUNCO_INLINE F32 swish(F32 x, F32 alpha) {
  // A closed gate stops an infinity too.
  const F32 exponent = x * (alpha * -log2_e);
  return (exponent > 128.0F ? F32{} : x) / one_plus_exp2(exponent);
}

JUNCO_INLINE F32 gelu(F32 x) {
  // That is max(x, 0) less |x| times the share of the normal distribution above |x|. With this
  // minimax fit to the share's logarithm the result is within 3e-7, and at the bound the share is
  // 0.
  const F32 distance = min(splat<F32>(14.25F), magnitude_of(x));
  const F32 share = decay2(polynomial(distance, {2.0459378e-05F, -0.0006646984F, 0.0077611245F,
                                                 -0.052961245F, -0.45906967F, -1.1511184F, -1.0F}));
  return mul_add(-distance, share, max(F32{}, x));
}

JUNCO_INLINE F32 gelu_tanh(F32 x) {
  constexpr float slope = -1.5957691F * log2_e;  // from 2 sqrt(2 / pi)
  const F32 finite = max(splat<F32>(-__FLT_MAX__), x);
  return finite / one_plus_exp2(x * polynomial(x * x, {slope * 0.044715F, slope}));
}

}  // namespace junco::kernels::JUNCO_ISA
