#pragma once

#include "kernels/simd/ops.hpp"
#include "kernels/simd/pieces.hpp"

// Turning lines of an image into vectors, and back.

namespace junco::kernels::JUNCO_ISA {

/// Whether `round_to_bytes` takes any value below 2^31.
#if defined(__AVX2__) || defined(JUNCO_NEON)
constexpr bool rounding_saturates = true;
#else
constexpr bool rounding_saturates = false;
#endif

/// Lanes `[first, end)` of the floats at `from`, and zeros. The others are not touched.
JUNCO_INLINE F32 load_lanes(const std::byte* from, int first, int end) {
#if defined(__AVX512F__)
  return _mm512_maskz_loadu_ps(static_cast<__mmask16>((1U << end) - (1U << first)), from);
#elif defined(__AVX2__)
  const I32 lane = {0, 1, 2, 3, 4, 5, 6, 7};
  return _mm256_maskload_ps(reinterpret_cast<const float*>(from),
                            raw((lane >= first) & (lane < end)));
#else
  F32 value{};
  for (std::ptrdiff_t i = first; i < end; ++i) value[i] = load<float>(from + i * 4);
  return value;
#endif
}

/// A vector made of equal parts from 1, 2 or 4 places. No part is less than a piece.
template <int Parts>
JUNCO_INLINE U8 load_parts(const std::byte* const (&from)[Parts]) {
  if constexpr (Parts == 1) {
    return load<U8>(from[0]);
  } else {
#if defined(__AVX512F__)
    if constexpr (Parts == 2) {
      const __m512i low = _mm512_castsi256_si512(load<__m256i>(from[0]));
      return bits_as<U8>(_mm512_inserti64x4(low, load<__m256i>(from[1]), 1));
    } else {
      __m512i all = _mm512_castsi128_si512(load<__m128i>(from[0]));
      all = _mm512_inserti32x4(all, load<__m128i>(from[1]), 1);
      all = _mm512_inserti32x4(all, load<__m128i>(from[2]), 2);
      return bits_as<U8>(_mm512_inserti32x4(all, load<__m128i>(from[3]), 3));
    }
#elif defined(__AVX2__)
    return bits_as<U8>(_mm256_set_m128i(load<__m128i>(from[1]), load<__m128i>(from[0])));
#endif
  }
}

/// Stores one of a vector's equal parts.
template <int Parts>
JUNCO_INLINE void store_part(std::byte* to, U8 bytes, std::ptrdiff_t part) {
  constexpr std::ptrdiff_t size = vector_bytes / Parts;
  __builtin_memcpy(to, reinterpret_cast<const std::byte*>(&bytes) + part * size, size);
}

/// Makes a word of the same byte of each line: of four bytes, or of two that are widened to 16
/// bits. They come in *zipped order*, which needs no shuffle between pieces: piece `p` of vector
/// `v` has the words for bytes `4 * v` to `4 * v + 3` of piece `p`.
template <int Lines>
JUNCO_INLINE void zip_lines(const U8 (&lines)[Lines], I32 (&words)[4]) {
  const auto zip_half = [&]<int Half>(I32& low, I32& high) JUNCO_INLINE_LAMBDA {
    const U8 pairs = zip_pieces<Half>(lines[0], lines[1]);
    if constexpr (Lines == 2) {
      low = bits_as<I32>(zip_pieces<0>(pairs, U8{}));
      high = bits_as<I32>(zip_pieces<1>(pairs, U8{}));
    } else {
      const auto others = bits_as<I16>(zip_pieces<Half>(lines[2], lines[3]));
      low = bits_as<I32>(zip_pieces<0>(bits_as<I16>(pairs), others));
      high = bits_as<I32>(zip_pieces<1>(bits_as<I16>(pairs), others));
    }
  };
  zip_half.template operator()<0>(words[0], words[1]);
  zip_half.template operator()<1>(words[2], words[3]);
}

struct DealWords {
  static constexpr int source(int i) { return i % 4 * pieces_per_vector + i / 4; }
};

/// Moves a line's bytes so that `zip_lines` gives their words in the natural order.
JUNCO_INLINE U8 deal_to_pieces(U8 line) {
  return bits_as<U8>(shuffle_by<DealWords>(bits_as<U32>(line), bits_as<U32>(line)));
}

#if JUNCO_HAS_BYTE_DOT

/// As `round_to_bytes`, from zipped order.
JUNCO_INLINE U8 round_zipped_to_bytes(const F32 (&steps)[4], I16 zero_point) {
#if defined(JUNCO_NEON)  // with one piece, that is the natural order
  return round_to_bytes(steps, zero_point);
#else
  const auto words = [&](int i) { return raw(round_to_int(steps[i])); };
#endif
#if defined(__AVX512F__)
  return bits_as<U8>(_mm512_packus_epi16(
      _mm512_adds_epi16(_mm512_packs_epi32(words(0), words(1)), raw(zero_point)),
      _mm512_adds_epi16(_mm512_packs_epi32(words(2), words(3)), raw(zero_point))));
#elif defined(__AVX2__)
  return bits_as<U8>(_mm256_packus_epi16(
      _mm256_adds_epi16(_mm256_packs_epi32(words(0), words(1)), raw(zero_point)),
      _mm256_adds_epi16(_mm256_packs_epi32(words(2), words(3)), raw(zero_point))));
#endif
}

#endif

}  // namespace junco::kernels::JUNCO_ISA
