#pragma once

#include "kernels/simd/numbers.hpp"

// Between float32 and the bits of 16-bit floats, as core/half.hpp converts them. NaN gives some
// NaN.

namespace junco::kernels::JUNCO_ISA {

using Halves = Vec<std::uint16_t, lanes>;

JUNCO_INLINE F32 from_bfloat16(Halves x) { return bits_as<F32>(resize<std::uint32_t>(x) << 16); }

JUNCO_INLINE Halves to_bfloat16(F32 x) {
  const auto bits = bits_as<U32>(x);
  const U32 rounded = bits + 0x7fff + (bits >> 16 & 1);
  const auto magnitude = bits_as<I32>(bits & 0x7fffffff);
  return resize<std::uint16_t>((magnitude > 0x7f800000 ? bits | 0x400000 : rounded) >> 16);
}

#if defined(__AVX512F__)

JUNCO_INLINE F32 from_float16(Halves bits) { return _mm512_cvtph_ps(bits_as<__m256i>(bits)); }

JUNCO_INLINE Halves to_float16(F32 x) {
  return bits_as<Halves>(_mm512_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}

#elif defined(__AVX2__)

JUNCO_INLINE F32 from_float16(Halves bits) { return _mm256_cvtph_ps(bits_as<__m128i>(bits)); }

JUNCO_INLINE Halves to_float16(F32 x) {
  return bits_as<Halves>(_mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}

#elif defined(JUNCO_NEON)

JUNCO_INLINE F32 from_float16(Halves bits) { return vcvt_f32_f16(bits_as<float16x4_t>(bits)); }
JUNCO_INLINE Halves to_float16(F32 x) { return bits_as<Halves>(vcvt_f16_f32(x)); }

#else

/// What turns a half's exponent field, once shifted into place, into a float's.
constexpr std::int32_t half_rebias = (127 - 15) << 23;

JUNCO_INLINE F32 from_float16(Halves x) {
  const I32 bits = resize<std::int32_t>(x);
  const I32 magnitude = bits & 0x7fff;
  const I32 normal = (magnitude << 13) + half_rebias + ((magnitude >= 0x7c00) & half_rebias);
  const auto subnormal = bits_as<I32>(convert<F32>(magnitude) * 0x1p-24F);
  return bits_as<F32>((magnitude < 0x400 ? subnormal : normal) | (bits & 0x8000) << 16);
}

JUNCO_INLINE Halves to_float16(F32 x) {
  const I32 magnitude = bits_as<I32>(x) & 0x7fffffff;
  const I32 normal = (magnitude - half_rebias + 0xfff + (magnitude >> 13 & 1)) >> 13;
  const I32 subnormal = round_to_int(min(bits_as<F32>(magnitude), splat<F32>(1.F)) * 0x1p24F);
  const I32 rounded = normal < 0x400 ? subnormal : min(normal, splat<I32>(0x7c00));
  const I32 quiet = (magnitude > 0x7f800000) & 0x200;
  return resize<std::uint16_t>(rounded | quiet | (bits_as<I32>(x) >> 16 & 0x8000));
}

#endif

// The instructions of Extra::bfloat16, which take subnormal numbers for zero. They are in assembly,
// since the compiler must not use them anywhere else.

#if defined(__AVX512VNNI__)

#define JUNCO_HAS_BFLOAT16 1

JUNCO_INLINE Halves narrow_to_bfloat16(F32 x) {
  Halves narrow;
  asm("vcvtneps2bf16 %1, %0" : "=v"(narrow) : "v"(x));
  return narrow;
}

/// `sum` plus, in each lane, the two products of bfloat16 numbers.
JUNCO_INLINE F32 dot_bfloat16(F32 sum, F32 a, F32 b) {
  asm("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
  return sum;
}

#elif defined(__ARM_FEATURE_MATMUL_INT8)

#define JUNCO_HAS_BFLOAT16 1

JUNCO_INLINE Halves narrow_to_bfloat16(F32 x) {
  Halves narrow;
  asm("bfcvtn %0.4h, %1.4s" : "=w"(narrow) : "w"(x));
  return narrow;
}

#else

#define JUNCO_HAS_BFLOAT16 0

#endif

}  // namespace junco::kernels::JUNCO_ISA
