#pragma once

#include "kernels/simd/ops.hpp"

// Between float32 and the bits of 16-bit floats, as core/half.hpp converts them. NaN gives some NaN.

namespace junco::kernels::JUNCO_ISA {

using Halves = Vec<std::uint16_t, lanes>;

JUNCO_INLINE F32 from_bfloat16(Halves bits) { return bits_as<F32>(convert<U32>(bits) << 16); }

JUNCO_INLINE Halves to_bfloat16(F32 x) {
  const auto bits = bits_as<U32>(x);
  const U32 rounded = bits + 0x7fff + (bits >> 16 & 1);
  const I32 is_number = bits_as<I32>(bits & 0x7fffffff) <= 0x7f800000;
  return convert<Halves>((is_number != 0 ? rounded : bits | 0x400000) >> 16);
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

#else

constexpr std::int32_t float16_rebias = (127 - 15) << 23;

JUNCO_INLINE F32 from_float16(Halves bits) {
  const I32 wide = convert<I32>(bits);
  const I32 magnitude = wide & 0x7fff;
  const I32 subnormal = bits_as<I32>(convert<F32>(magnitude) * 0x1p-24F);
  const I32 normal = (magnitude << 13) + float16_rebias + ((magnitude >= 0x7c00) & float16_rebias);
  const auto sign = bits_as<I32>(bits_as<U32>(wide ^ magnitude) << 16);
  return bits_as<F32>(sign | (magnitude < 0x400 ? subnormal : normal));
}

JUNCO_INLINE Halves to_float16(F32 x) {
  const I32 magnitude = bits_as<I32>(x) & 0x7fffffff;
  const F32 finite = min(bits_as<F32>(magnitude), splat<F32>(0x1p16F));  // which becomes infinity
  const auto bits = bits_as<I32>(finite);
  const I32 normal = (bits - float16_rebias + 0xfff + (bits >> 13 & 1)) >> 13;
  const I32 subnormal = round_to_int(finite * 0x1p24F);
  const I32 quiet = (magnitude > 0x7f800000) & 0x200;
  const I32 sign = bits_as<I32>(x) >> 16 & 0x8000;
  return convert<Halves>(sign | quiet | (finite < 0x1p-14F ? subnormal : normal));
}

#endif

}  // namespace junco::kernels::JUNCO_ISA
