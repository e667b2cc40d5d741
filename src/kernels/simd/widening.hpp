#pragma once

#include "kernels/simd/half.hpp"

// Loads of half a vector that widen each element. Beside the load, each takes one instruction.

namespace junco::kernels::JUNCO_ISA {

#if defined(__AVX512F__)

JUNCO_INLINE F32 load_bfloat16(const void* from) {
  const U32 order = U32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} << 16;
  const __m512i halves = _mm512_castsi256_si512(load<__m256i>(from));
  return bits_as<F32>(_mm512_maskz_permutexvar_epi16(0xaaaaaaaa, raw(order), halves));
}

JUNCO_INLINE I16 load_int8(const void* from) {
  return bits_as<I16>(_mm512_cvtepi8_epi16(load<__m256i>(from)));
}

#elif defined(__AVX2__)

JUNCO_INLINE F32 load_bfloat16(const void* from) {
  const U32 order = U32{0, 1, 2, 3, 4, 5, 6, 7} * 0x02020000 + 0x01008080;
  const __m256i twice = _mm256_broadcastsi128_si256(load<__m128i>(from));
  return bits_as<F32>(_mm256_shuffle_epi8(twice, raw(order)));
}

JUNCO_INLINE I16 load_int8(const void* from) {
  return bits_as<I16>(_mm256_cvtepi8_epi16(load<__m128i>(from)));
}

#elif defined(JUNCO_NEON)

JUNCO_INLINE F32 load_bfloat16(const void* from) {
  return bits_as<F32>(vshll_n_u16(load<uint16x4_t>(from), 16));
}

/// Fills only the 64 bits that NEON's products of 16-bit numbers take.
JUNCO_INLINE Vec<std::int16_t, lanes> load_int8(const void* from) {
  const Vec<std::uint32_t, 2> bytes = {load<std::uint32_t>(from)};
  return vget_low_s16(vmovl_s8(bits_as<int8x8_t>(bytes)));
}

#else

JUNCO_INLINE F32 load_bfloat16(const void* from) {
  const auto halves = bits_as<I16>(Vec<std::uint64_t>{load<std::uint64_t>(from)});
  return bits_as<F32>(__builtin_shufflevector(I16{}, halves, 0, 8, 1, 9, 2, 10, 3, 11));
}

/// This one takes two.
JUNCO_INLINE I16 load_int8(const void* from) {
  const auto bytes = bits_as<U8>(Vec<std::uint64_t>{load<std::uint64_t>(from)});
  const U8 twice =
      __builtin_shufflevector(bytes, bytes, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7);
  return bits_as<I16>(twice) >> 8;
}

#endif

#if defined(__AVX2__) || defined(JUNCO_NEON)

#define JUNCO_HAS_FLOAT16_LOAD 1

JUNCO_INLINE F32 load_float16(const void* from) { return from_float16(load<Halves>(from)); }

#else

#define JUNCO_HAS_FLOAT16_LOAD 0

#endif

}  // namespace junco::kernels::JUNCO_ISA
