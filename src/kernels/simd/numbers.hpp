#pragma once

#include "kernels/simd/ops.hpp"

// Conversions and products whose instructions differ between processors.

namespace junco::kernels::JUNCO_ISA {

using U16 = Vec<std::uint16_t>;

template <class T>
constexpr bool is_signed = static_cast<T>(-1) < T{};

template <std::size_t Bytes>
auto unsigned_of_size() {
  if constexpr (Bytes == 1) return std::uint8_t{};
  if constexpr (Bytes == 2) return std::uint16_t{};
  if constexpr (Bytes == 4) return std::uint32_t{};
  if constexpr (Bytes == 8) return std::uint64_t{};
}

template <std::size_t Bytes>
using Unsigned = decltype(unsigned_of_size<Bytes>());

#if defined(JUNCO_NEON)
/// The elements of the low half, at twice their size.
JUNCO_INLINE auto widen_low(U8 x) { return vmovl_u8(vget_low_u8(x)); }
JUNCO_INLINE auto widen_low(Vec<std::int8_t> x) { return vmovl_s8(vget_low_s8(x)); }
JUNCO_INLINE auto widen_low(U16 x) { return vmovl_u16(vget_low_u16(x)); }
JUNCO_INLINE auto widen_low(I16 x) { return vmovl_s16(vget_low_s16(x)); }
JUNCO_INLINE auto widen_low(U32 x) { return vmovl_u32(vget_low_u32(x)); }
JUNCO_INLINE auto widen_low(I32 x) { return vmovl_s32(vget_low_s32(x)); }

template <class To, class V>
JUNCO_INLINE Vec<To> widen_first(V x) {
  if constexpr (sizeof x[0] == sizeof(To)) {
    return bits_as<Vec<To>>(x);
  } else {
    return widen_first<To>(widen_low(x));
  }
}
#endif

/// Converts each integer, keeping its low bits. g++ 12 makes scalar code of the plain ways.
template <class To, class V>
JUNCO_INLINE auto resize(V from) {
  constexpr std::size_t count = sizeof from / sizeof from[0];
#if defined(JUNCO_NEON)
  if constexpr (sizeof(To) > sizeof from[0] && count * sizeof(To) == vector_bytes) {
    using Bits = Unsigned<sizeof from>;
    auto first = from[0];
    return widen_first<To>(bits_as<Vec<decltype(first)>>(splat<Vec<Bits>>(bits_as<Bits>(from))));
  }
#endif
  if constexpr (sizeof(To) > sizeof from[0]) {
    Vec<To, count> wide{};
    JUNCO_UNROLL
    for (std::size_t i = 0; i < count; ++i) wide[i] = from[i];
    return wide;
  } else if constexpr (2 * sizeof(To) < sizeof from[0]) {
    return resize<To>(convert<Vec<Unsigned<sizeof from[0] / 2>, count>>(from));
  } else {
    return convert<Vec<To, count>>(from);
  }
}

// The contracts of the rest:
// - `widen_floats` reads half a vector of floats.
// - `multiply_halves` gives, in each lane, the sum of two products of signed 16-bit numbers.
// - `round_to_words` rounds four vectors below 2^31 in magnitude half to even, adds the zero point
//   and saturates. Byte `k` of each lane comes from that lane of vector `k`.

/// In each 16 bytes, the order that transposes four rows of four.
JUNCO_INLINE U32 transposing_order() {
  U32 order{};
  JUNCO_UNROLL
  for (int i = 0; i < lanes; ++i) order[i] = 0x0c080400 + i % 4 * 0x01010101;
  return order;
}

#if defined(__AVX2__)

#if defined(__AVX512F__)
#define JUNCO_X86(name) _mm512_##name
#else
#define JUNCO_X86(name) _mm256_##name
#endif

JUNCO_INLINE F32 square_root(F32 x) { return JUNCO_X86(sqrt_ps)(x); }
JUNCO_INLINE Vec<double> square_root(Vec<double> x) { return JUNCO_X86(sqrt_pd)(x); }

JUNCO_INLINE Vec<double> widen_floats(const float* from) {
  return JUNCO_X86(cvtps_pd)(load<Vec<float, lanes / 2>>(from));
}

JUNCO_INLINE I32 multiply_halves(I32 a, I32 b) {
  return bits_as<I32>(JUNCO_X86(madd_epi16)(raw(a), raw(b)));
}

JUNCO_INLINE U8 round_to_words(const F32 (&steps)[4], I16 zero_point) {
  const auto halves = [&](F32 a, F32 b) {
    const auto packed = JUNCO_X86(packs_epi32)(raw(round_to_int(a)), raw(round_to_int(b)));
    return JUNCO_X86(adds_epi16)(packed, raw(zero_point));
  };
  const auto bytes =
      JUNCO_X86(packus_epi16)(halves(steps[0], steps[1]), halves(steps[2], steps[3]));
  return bits_as<U8>(JUNCO_X86(shuffle_epi8)(bytes, raw(transposing_order())));
}

#undef JUNCO_X86

#elif defined(JUNCO_NEON)

JUNCO_INLINE F32 square_root(F32 x) { return vsqrtq_f32(x); }
JUNCO_INLINE Vec<double> square_root(Vec<double> x) { return vsqrtq_f64(x); }
JUNCO_INLINE Vec<double> widen_floats(const float* from) { return vcvt_f64_f32(vld1_f32(from)); }

JUNCO_INLINE I32 multiply_halves(I32 a, I32 b) {
  const auto x = bits_as<I16>(a);
  const auto y = bits_as<I16>(b);
  return vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y));
}

JUNCO_INLINE U8 round_to_words(const F32 (&steps)[4], I16 zero_point) {
  return vqtbl1q_u8(round_to_bytes(steps, zero_point), bits_as<U8>(transposing_order()));
}

#else

JUNCO_INLINE F32 square_root(F32 x) {
#if defined(__SSE2__)
  return __builtin_ia32_sqrtps(x);
#else
  for (int i = 0; i < lanes; ++i) x[i] = __builtin_sqrtf(x[i]);
  return x;
#endif
}

JUNCO_INLINE Vec<double> square_root(Vec<double> x) {
  return Vec<double>{__builtin_sqrt(x[0]), __builtin_sqrt(x[1])};
}

JUNCO_INLINE Vec<double> widen_floats(const float* from) { return Vec<double>{from[0], from[1]}; }

JUNCO_INLINE I32 multiply_halves(I32 a, I32 b) { return dot_halves(I32{}, a, b); }

JUNCO_INLINE U8 round_to_words(const F32 (&steps)[4], I16 zero_point) {
  const auto low = splat<F32>(static_cast<float>(-zero_point[0]));
  U32 words{};
  JUNCO_UNROLL
  for (int k = 0; k < 4; ++k) {
    const I32 rounded = round_to_int(min(max(steps[k], low), low + 255.F));
    words |= bits_as<U32>(rounded + int{zero_point[0]}) << 8 * k;
  }
  return bits_as<U8>(words);
}

#endif

}  // namespace junco::kernels::JUNCO_ISA
