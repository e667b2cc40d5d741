#pragma once

#include <immintrin.h>

#include "kernels/simd/vec.hpp"

// The operations of simd/ops.hpp on AVX2 and AVX-VNNI. Dot products are written in assembly, since
// g++ 12 copies and spills accumulators around the intrinsics.

namespace junco::kernels::JUNCO_ISA {

template <class V>
JUNCO_INLINE __m256i raw(V value) {
  return bits_as<__m256i>(value);
}

JUNCO_INLINE F32 min(F32 a, F32 b) { return _mm256_min_ps(a, b); }
JUNCO_INLINE F32 max(F32 a, F32 b) { return _mm256_max_ps(a, b); }
JUNCO_INLINE F32 mul_add(F32 a, F32 b, F32 c) { return _mm256_fmadd_ps(a, b, c); }
JUNCO_INLINE I32 round_to_int(F32 x) { return bits_as<I32>(_mm256_cvtps_epi32(x)); }

JUNCO_INLINE I32 load_first_words(const void* from, std::ptrdiff_t bytes) {
  const I32 mask = I32{0, 4, 8, 12, 16, 20, 24, 28} < static_cast<int>(bytes);
  return bits_as<I32>(_mm256_maskload_epi32(static_cast<const int*>(from), raw(mask)));
}

/// In pieces, since a masked store takes a dozen cycles on AMD's cores.
JUNCO_INLINE void store_first_words(void* destination, I32 value, std::ptrdiff_t bytes) {
  auto* to = static_cast<std::byte*>(destination);
  if (bytes == vector_bytes) return store(to, value);
  __m128i rest = _mm256_castsi256_si128(raw(value));
  if ((bytes & 16) != 0) {
    store(to, rest);
    rest = _mm256_extracti128_si256(raw(value), 1);
  }
  if ((bytes & 8) != 0) {
    store(to + (bytes & 16), _mm_cvtsi128_si64(rest));
    rest = _mm_unpackhi_epi64(rest, rest);
  }
  if ((bytes & 4) != 0) store(to + (bytes & 24), _mm_cvtsi128_si32(rest));
}

JUNCO_INLINE U8 load_first_bytes(const void* source, std::ptrdiff_t bytes) {
  const auto* from = static_cast<const std::uint8_t*>(source);
  const auto whole = static_cast<int>(bytes & ~3);
  std::int32_t last = 0;
  for (std::ptrdiff_t i = bytes; i > whole; --i) last = last << 8 | from[i - 1];
  const I32 is_last = I32{0, 4, 8, 12, 16, 20, 24, 28} == whole;
  return bits_as<U8>(load_first_words(from, whole) | (is_last & last));
}

JUNCO_INLINE I32 load_widened(const void* from) {
  return bits_as<I32>(_mm256_cvtepu8_epi32(_mm_loadl_epi64(static_cast<const __m128i_u*>(from))));
}

JUNCO_INLINE I16 load_widened_to_halves(const void* from) {
  return bits_as<I16>(_mm256_cvtepu8_epi16(load<__m128i>(from)));
}

#if defined(__AVXVNNI__)

#define JUNCO_HAS_BYTE_DOT 1
constexpr bool dot_byte_signed = false;

JUNCO_INLINE I32 dot_halves(I32 sum, I32 a, I32 b) {
  asm("%{vex%} vpdpwssd %2, %1, %0" : "+x"(sum) : "x"(a), "x"(b));
  return sum;
}

JUNCO_INLINE I32 dot_bytes(I32 sum, I32 a, I32 b) {
  asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum) : "x"(a), "x"(b));
  return sum;
}

#else

#define JUNCO_HAS_BYTE_DOT 0  // vpmaddubsw saturates

JUNCO_INLINE I32 dot_halves(I32 sum, I32 a, I32 b) {
  I32 products;
  asm("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0" : "+x"(sum), "=&x"(products) : "x"(a), "x"(b));
  return sum;
}

#endif

constexpr bool rounding_takes_any = false;

JUNCO_INLINE U8 round_to_bytes(const F32 (&steps)[4], I16 zero_point) {
  const auto halves = [&](F32 a, F32 b) {
    const __m256i packed = _mm256_packs_epi32(_mm256_cvtps_epi32(a), _mm256_cvtps_epi32(b));
    return _mm256_adds_epi16(packed, raw(zero_point));
  };
  const __m256i bytes = _mm256_packus_epi16(halves(steps[0], steps[1]), halves(steps[2], steps[3]));
  return bits_as<U8>(_mm256_permutevar8x32_epi32(bytes, raw(I32{0, 4, 1, 5, 2, 6, 3, 7})));
}

}  // namespace junco::kernels::JUNCO_ISA
