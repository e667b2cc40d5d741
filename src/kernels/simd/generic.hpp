#pragma once

#include "kernels/simd/vec.hpp"

// The operations of simd/ops.hpp for any processor, and their contracts.

namespace junco::kernels::JUNCO_ISA {

/// Whether `dot_bytes` exists: `sum` plus, in each lane, the four products of `a` and signed `b`.
/// `dot_byte_signed` then says whether `a` is signed too.
#define JUNCO_HAS_BYTE_DOT 0

/// a * b + c, with one rounding where the instruction set can.
JUNCO_INLINE F32 mul_add(F32 a, F32 b, F32 c) { return a * b + c; }

/// Rounds half to even. Exact below 2^22 in magnitude.
JUNCO_INLINE I32 round_to_int(F32 x) {
  const F32 shifter = splat<F32>(0x1.8p23F);
  return bits_as<I32>(x + shifter) - bits_as<I32>(shifter);
}

/// The first `bytes` of a vector, and zeros. A multiple of 4.
JUNCO_INLINE I32 load_first_words(const void* from, std::ptrdiff_t bytes) {
  I32 value{};
  copy_short(&value, from, bytes);
  return value;
}

JUNCO_INLINE void store_first_words(void* to, I32 value, std::ptrdiff_t bytes) {
  copy_short(to, &value, bytes);
}

/// The first `bytes` of a vector, and zeros.
JUNCO_INLINE U8 load_first_bytes(const void* from, std::ptrdiff_t bytes) {
  return bits_as<U8>(load_first_words(from, bytes));
}

/// One unsigned byte for each lane.
JUNCO_INLINE I32 load_widened(const void* from) {
  const U8 bytes = bits_as<U8>(I32{load<std::int32_t>(from)});
  const auto halves = bits_as<I16>(
      __builtin_shufflevector(bytes, U8{}, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23));
  return bits_as<I32>(__builtin_shufflevector(halves, I16{}, 0, 8, 1, 9, 2, 10, 3, 11));
}

/// One unsigned byte for each 16-bit element.
JUNCO_INLINE I16 load_widened_to_halves(const void* from) {
  return convert<I16>(load<Vec<std::uint8_t, 8>>(from));
}

/// `sum` plus, in each lane, the two products of signed 16-bit numbers. Wraps.
JUNCO_INLINE I32 dot_halves(I32 sum, I32 a, I32 b) {
#if defined(__SSE2__)  // part of every x86-64, which has no 32-bit multiply to stand in for it
  const I32 products = __builtin_ia32_pmaddwd128(bits_as<I16>(a), bits_as<I16>(b));
#else
  const auto low = [](I32 x) { return bits_as<I32>(bits_as<U32>(x) << 16) >> 16; };
  const I32 products = low(a) * low(b) + (a >> 16) * (b >> 16);
#endif
  return bits_as<I32>(bits_as<U32>(sum) + bits_as<U32>(products));
}

/// Whether `round_to_bytes` saturates at 255 for every greater value, infinity too.
constexpr bool rounding_takes_any = false;

/// Four vectors, none above `255 - zero_point`, as bytes in their order: rounded half to even,
/// plus the zero point, and no lower than 0.
JUNCO_INLINE U8 round_to_bytes(const F32 (&steps)[4], I16 zero_point) {
  const auto halves = [&](F32 a, F32 b) {
    const F32 floor = splat<F32>(-256.0F);
    const auto low = bits_as<I16>(round_to_int(max(a, floor)));
    const auto high = bits_as<I16>(round_to_int(max(b, floor)));
    const I16 both = __builtin_shufflevector(low, high, 0, 2, 4, 6, 8, 10, 12, 14);
    return bits_as<U8>(max(both + zero_point, I16{}));
  };
  return __builtin_shufflevector(halves(steps[0], steps[1]), halves(steps[2], steps[3]), 0, 2, 4, 6,
                                 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
}

}  // namespace junco::kernels::JUNCO_ISA
