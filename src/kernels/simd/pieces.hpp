#pragma once

#if defined(__SSE2__)
#include <immintrin.h>
#elif defined(JUNCO_NEON)
#include <arm_neon.h>
#endif

#include "kernels/simd/vec.hpp"

// A vector as pieces of 16 bytes, within which every processor can shuffle cheaply.

namespace junco::kernels::JUNCO_ISA {

constexpr int piece_bytes = 16;
constexpr int pieces_per_vector = vector_bytes / piece_bytes;

/// Piece `i` comes from `from + i * stride`.
JUNCO_INLINE U8 load_pieces(const std::byte* from, [[maybe_unused]] std::ptrdiff_t stride) {
#if defined(__AVX512F__)
  __m512i all = _mm512_castsi128_si512(load<__m128i>(from));
  all = _mm512_inserti32x4(all, load<__m128i>(from + stride), 1);
  all = _mm512_inserti32x4(all, load<__m128i>(from + 2 * stride), 2);
  return bits_as<U8>(_mm512_inserti32x4(all, load<__m128i>(from + 3 * stride), 3));
#elif defined(__AVX2__)
  return bits_as<U8>(_mm256_set_m128i(load<__m128i>(from + stride), load<__m128i>(from)));
#else
  return load<U8>(from);
#endif
}

/// Bit `i` says whether byte `i` of a comparison's result is set.
JUNCO_INLINE std::uint64_t byte_mask(U8 bytes) {
#if defined(__AVX512F__)
  return _mm512_movepi8_mask(bits_as<__m512i>(bytes));
#elif defined(__AVX2__)
  return static_cast<std::uint32_t>(_mm256_movemask_epi8(bits_as<__m256i>(bytes)));
#elif defined(__SSE2__)
  return static_cast<std::uint32_t>(_mm_movemask_epi8(bits_as<__m128i>(bytes)));
#elif defined(JUNCO_NEON)
  constexpr U8 weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
  const U8 bits = bytes & weights;
  return vaddvq_u16(bits_as<uint16x8_t>(vzip1q_u8(bits, vextq_u8(bits, bits, 8))));
#else
  constexpr U8 weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
  const auto sums = bits_as<Vec<std::uint64_t>>(bytes & weights) * 0x0101010101010101U >> 56;
  return sums[0] | sums[1] << 8;
#endif
}

/// Whether any lane of a comparison's result is set.
JUNCO_INLINE bool is_any_set(I32 comparison) {
#if defined(JUNCO_NEON)
  const auto words = bits_as<U32>(comparison);
  return bits_as<Vec<std::uint64_t>>(vpmaxq_u32(words, words))[0] != 0;
#else
  return byte_mask(bits_as<U8>(comparison)) != 0;
#endif
}

/// Element `i` of the result is element `Pattern::source(i)` of `a` followed by `b`.
template <class Pattern, class V, int... Done>
JUNCO_INLINE V shuffle_by(V a, V b) {
  if constexpr (sizeof...(Done) * sizeof a[0] == sizeof a) {
    return __builtin_shufflevector(a, b, Pattern::source(Done)...);
  } else {
    return shuffle_by<Pattern, V, Done..., sizeof...(Done)>(a, b);
  }
}

/// The elements of the low half.
struct EachTwice {
  static constexpr int source(int i) { return i / 2; }
};

/// 0, 1, 2 and so on.
JUNCO_INLINE I32 lane_numbers() {
  I32 numbers{};
  JUNCO_UNROLL
  for (int i = 0; i < lanes; ++i) numbers[i] = i;
  return numbers;
}

template <int ElementBytes, int Half>
struct Zip {
  static constexpr int source(int i) {
    constexpr int count = piece_bytes / ElementBytes;
    return i / count * count + (Half * count + i % count) / 2 + i % 2 * count * pieces_per_vector;
  }
};

/// Within each piece, alternates the elements of `a` and `b` from their low (0) or high (1) half.
template <int Half, class V>
JUNCO_INLINE V zip_pieces(V a, V b) {
  return shuffle_by<Zip<sizeof a[0], Half>>(a, b);
}

template <int Distance>
struct Swap {
  static constexpr int source(int i) { return i ^ Distance; }
};

/// Each piece changes places with the one `Distance` away, a power of two.
template <int Distance, class V>
JUNCO_INLINE V swap_pieces(V value) {
  const auto words = bits_as<Vec<std::uint64_t>>(value);
  return bits_as<V>(shuffle_by<Swap<2 * Distance>>(words, words));
}

}  // namespace junco::kernels::JUNCO_ISA
