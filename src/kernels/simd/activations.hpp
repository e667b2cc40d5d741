#pragma once

#include "kernels/simd/math.hpp"

// Activations over the vector type. NaN gives NaN, and an infinity gives the limit.

namespace junco::kernels::JUNCO_ISA {

JUNCO_INLINE F32 magnitude_of(F32 x) { return bits_as<F32>(bits_as<I32>(x) & 0x7fffffff); }

/// From the highest power's coefficient down.
template <int Count>
JUNCO_INLINE F32 polynomial(F32 x, const float (&coefficients)[Count]) {
  F32 sum = splat<F32>(coefficients[0]);
  JUNCO_UNROLL
  for (int i = 1; i < Count; ++i) sum = mul_add(sum, x, splat<F32>(coefficients[i]));
  return sum;
}

/// `x * gate`, where a closed gate stops an infinity too.
JUNCO_INLINE F32 gated(F32 x, F32 gate) { return gate == 0.0F ? gate : x * gate; }

JUNCO_INLINE F32 hard_swish(F32 x) { return gated(x, clamp(x + 3.0F, 0.0F, 6.0F) * (1.0F / 6)); }

JUNCO_INLINE F32 softplus(F32 x) {
  // log(1 + t) is 2 atanh(s). With s at most 1/3, the series to s^13 is within 2e-8 of it.
  const F32 t = exp(-magnitude_of(x));
  const F32 s = t / (t + 2.0F);
  const F32 series =
      polynomial(s * s, {2.0F / 13, 2.0F / 11, 2.0F / 9, 2.0F / 7, 2.0F / 5, 2.0F / 3, 2.0F});
  return mul_add(s, series, max(F32{}, x));
}

JUNCO_INLINE F32 elu(F32 x, F32 alpha) { return x < 0.0F ? alpha * exp_less_one(x) : x; }

/// `x * sigmoid(logit)`
JUNCO_INLINE F32 gated_by_sigmoid(F32 x, F32 logit) {
  const F32 decay = exp(-magnitude_of(logit));
  return gated(x, (logit < 0.0F ? decay : splat<F32>(1.0F)) / (decay + 1.0F));
}

JUNCO_INLINE F32 swish(F32 x, F32 alpha) { return gated_by_sigmoid(x, alpha * x); }

/// The share of the normal distribution that lies above `|x|`.
JUNCO_INLINE F32 normal_tail(F32 x) {
  // That is exp(-x^2 / 2) times a function of t that this minimax fit has to a relative 7e-8, up
  // to |x| = 13.3, where the exponential has become 0.
  const F32 t = 1.0F / mul_add(magnitude_of(x), splat<F32>(0.25F), splat<F32>(1.0F));
  const F32 fit = polynomial(t, {0.026534067F, -0.15681931F, 0.30457616F, -0.21568446F, 0.20878871F,
                                 0.029835002F, 0.104568414F, 0.09839649F, 0.099804915F});
  return exp(x * x * -0.5F) * (t * fit);
}

JUNCO_INLINE F32 gelu(F32 x) {
  const F32 tail = normal_tail(x);
  return gated(x, x < 0.0F ? tail : 1.0F - tail);
}

JUNCO_INLINE F32 gelu_tanh(F32 x) {
  constexpr float slope = 1.5957691F;  // 2 sqrt(2 / pi)
  return gated_by_sigmoid(x, x * polynomial(x * x, {slope * 0.044715F, slope}));
}

}  // namespace junco::kernels::JUNCO_ISA
