#pragma once

#include "kernels/simd/ops.hpp"
#include "kernels/simd/pieces.hpp"

// Taking a vector apart without a trip through memory.

namespace junco::kernels::JUNCO_ISA {

/// Hides where a vector came from. Around a hot loop, it keeps g++ 12 from carrying a second copy
/// of each sum through the loop, for code that reads it as another type.
template <class V>
JUNCO_INLINE void isolate([[maybe_unused]] V& value) {
#if defined(__SSE2__)
  asm volatile("" : "+v"(value));
#elif defined(JUNCO_NEON)
  asm volatile("" : "+w"(value));
#endif
}

/// As `mul_add`. On Arm it keeps g++ 12 from moving the sum to another register first.
JUNCO_INLINE void add_product(F32& sum, F32 a, F32 b) {
#if defined(JUNCO_NEON)
  asm("fmla %0.4s, %1.4s, %2.4s" : "+w"(sum) : "w"(a), "w"(b));
#else
  sum = mul_add(a, b, sum);
#endif
}

/// The `Index`th run of `Bytes` bytes.
template <int Bytes, int Index, int... Done>
JUNCO_INLINE Vec<std::uint8_t, Bytes> part_of(U8 whole) {
  if constexpr (sizeof...(Done) * 4 == Bytes) {
    const auto words = bits_as<I32>(whole);
    return bits_as<Vec<std::uint8_t, Bytes>>(
        __builtin_shufflevector(words, words, (Index * Bytes / 4 + Done)...));
  } else {
    return part_of<Bytes, Index, Done..., sizeof...(Done)>(whole);
  }
}

/// Stores the first `count` bytes of a vector of any size.
template <class V>
JUNCO_INLINE void store_first_bytes(std::byte* to, V value, std::ptrdiff_t count) {
#if defined(__AVX512F__)
  if constexpr (sizeof value == 16) {
    _mm_mask_storeu_epi8(to, static_cast<__mmask16>(first_bits(count)), bits_as<__m128i>(value));
  } else if constexpr (sizeof value == 32) {
    _mm256_mask_storeu_epi8(to, static_cast<__mmask32>(first_bits(count)), bits_as<__m256i>(value));
  } else {
    _mm512_mask_storeu_epi8(to, first_bits(count), raw(value));
  }
#else
  copy_short<sizeof value>(to, &value, count);
#endif
}

template <int First>
struct EveryOther {
  static constexpr int source(int i) { return 2 * i + First; }
};

/// The sums of adjacent lanes: those of `a`, and then those of `b`. Integers wrap.
template <class V>
JUNCO_INLINE V add_pairs(V a, V b) {
  return shuffle_by<EveryOther<0>>(a, b) + shuffle_by<EveryOther<1>>(a, b);
}

#if defined(JUNCO_NEON)
JUNCO_INLINE U32 add_pairs(U32 a, U32 b) { return vpaddq_u32(a, b); }
#endif

JUNCO_INLINE I32 add_pairs(I32 a, I32 b) {
  return bits_as<I32>(add_pairs(bits_as<U32>(a), bits_as<U32>(b)));
}

JUNCO_INLINE F32 add_wrapping(F32 a, F32 b) { return a + b; }
JUNCO_INLINE I32 add_wrapping(I32 a, I32 b) {
  return bits_as<I32>(bits_as<U32>(a) + bits_as<U32>(b));
}

}  // namespace junco::kernels::JUNCO_ISA
