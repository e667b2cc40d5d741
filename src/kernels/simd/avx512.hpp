#pragma once

#include <immintrin.h>

#include "kernels/simd/vec.hpp"

// The operations of simd/ops.hpp on AVX-512, with and without VNNI. Dot products are written in
// assembly, since g++ 12 copies and spills accumulators around the intrinsics.

namespace junco::kernels::JUNCO_ISA {

template <class V>
JUNCO_INLINE __m512i raw(V value) {
  return bits_as<__m512i>(value);
}

JUNCO_INLINE __mmask64 first_bits(std::ptrdiff_t count) {
  return _bzhi_u64(~0ULL, static_cast<unsigned>(count));
}

JUNCO_INLINE F32 min(F32 a, F32 b) { return _mm512_min_ps(a, b); }
JUNCO_INLINE F32 max(F32 a, F32 b) { return _mm512_max_ps(a, b); }
JUNCO_INLINE F32 mul_add(F32 a, F32 b, F32 c) { return _mm512_fmadd_ps(a, b, c); }
JUNCO_INLINE I32 round_to_int(F32 x) { return bits_as<I32>(_mm512_cvtps_epi32(x)); }

JUNCO_INLINE I32 load_first_words(const void* from, std::ptrdiff_t bytes) {
  return bits_as<I32>(_mm512_maskz_loadu_epi8(first_bits(bytes), from));
}

JUNCO_INLINE void store_first_words(void* to, I32 value, std::ptrdiff_t bytes) {
  _mm512_mask_storeu_epi8(to, first_bits(bytes), raw(value));
}

JUNCO_INLINE U8 load_first_bytes(const void* from, std::ptrdiff_t bytes) {
  return bits_as<U8>(load_first_words(from, bytes));
}

JUNCO_INLINE I32 load_widened(const void* from) {
  return bits_as<I32>(_mm512_cvtepu8_epi32(load<__m128i>(from)));
}

JUNCO_INLINE I16 load_widened_to_halves(const void* from) {
  return bits_as<I16>(_mm512_cvtepu8_epi16(load<__m256i>(from)));
}

#if defined(__AVX512VNNI__)

#define JUNCO_HAS_BYTE_DOT 1
constexpr bool dot_byte_signed = false;

JUNCO_INLINE I32 dot_halves(I32 sum, I32 a, I32 b) {
  asm("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
  return sum;
}

JUNCO_INLINE I32 dot_bytes(I32 sum, I32 a, I32 b) {
  asm("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
  return sum;
}

#else

#define JUNCO_HAS_BYTE_DOT 0  // vpmaddubsw saturates

JUNCO_INLINE I32 dot_halves(I32 sum, I32 a, I32 b) {
  I32 products;
  asm("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0" : "+v"(sum), "=&v"(products) : "v"(a), "v"(b));
  return sum;
}

#endif

constexpr bool rounding_takes_any = false;

JUNCO_INLINE U8 round_to_bytes(const F32 (&steps)[4], I16 zero_point) {
  const auto halves = [&](F32 a, F32 b) {
    const __m512i packed = _mm512_packs_epi32(_mm512_cvtps_epi32(a), _mm512_cvtps_epi32(b));
    return _mm512_adds_epi16(packed, raw(zero_point));
  };
  const __m512i bytes = _mm512_packus_epi16(halves(steps[0], steps[1]), halves(steps[2], steps[3]));
  const I32 order = {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
  return bits_as<U8>(_mm512_permutexvar_epi32(raw(order), bytes));
}

}  // namespace junco::kernels::JUNCO_ISA
