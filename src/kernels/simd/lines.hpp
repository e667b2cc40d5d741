#pragma once

#include "kernels/simd/ops.hpp"
#include "kernels/simd/pieces.hpp"

// Turning lines of an image into vectors, and back.

namespace junco::kernels::JUNCO_ISA {

/// Whether `round_to_bytes` takes any value below 2^31.
#if defined(__AVX2__)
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

/// Deals a vector's words out to its pieces, so that zips within pieces end in the natural order.
struct DealWords {
  static constexpr int source(int i) { return i % 4 * pieces_per_vector + i / 4; }
};

/// Word `i` of the four vectors holds byte `i` of each of the lines: four bytes, or two that are
/// widened to 16 bits.
template <int Lines>
JUNCO_INLINE void interleave_lines(const U8 (&lines)[Lines], U8 (&words)[4]) {
  U8 dealt[Lines];
  JUNCO_UNROLL
  for (int i = 0; i < Lines; ++i) {
    dealt[i] = bits_as<U8>(shuffle_by<DealWords>(bits_as<U32>(lines[i]), bits_as<U32>(lines[i])));
  }
  const auto zip_half = [&]<int Half>(U8& low, U8& high) JUNCO_INLINE_LAMBDA {
    const U8 pairs = zip_pieces<Half>(dealt[0], dealt[1]);
    if constexpr (Lines == 2) {
      low = zip_pieces<0>(pairs, U8{});
      high = zip_pieces<1>(pairs, U8{});
    } else {
      const auto others = bits_as<I16>(zip_pieces<Half>(dealt[2], dealt[3]));
      low = bits_as<U8>(zip_pieces<0>(bits_as<I16>(pairs), others));
      high = bits_as<U8>(zip_pieces<1>(bits_as<I16>(pairs), others));
    }
  };
  zip_half.template operator()<0>(words[0], words[1]);
  zip_half.template operator()<1>(words[2], words[3]);
}

/// Stores one of the four runs of `lanes` bytes.
JUNCO_INLINE void store_quarter(std::byte* to, U8 bytes, int quarter) {
  __builtin_memcpy(to, reinterpret_cast<const std::byte*>(&bytes) + quarter * lanes, lanes);
}

}  // namespace junco::kernels::JUNCO_ISA
