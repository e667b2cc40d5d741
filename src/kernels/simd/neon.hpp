#pragma once

#include <arm_neon.h>

#include "kernels/simd/vec.hpp"

// The operations of simd/ops.hpp on AArch64, with and without the dot product extension.

namespace junco::kernels::JUNCO_ISA {

JUNCO_INLINE F32 min(F32 a, F32 b) { return vminq_f32(a, b); }
JUNCO_INLINE F32 max(F32 a, F32 b) { return vmaxq_f32(a, b); }
JUNCO_INLINE F32 mul_add(F32 a, F32 b, F32 c) { return vfmaq_f32(c, a, b); }
JUNCO_INLINE I32 round_to_int(F32 x) { return vcvtnq_s32_f32(x); }

JUNCO_INLINE I32 load_first_words(const void* from, std::ptrdiff_t bytes) {
  if (bytes >= 16) return load<I32>(from);
  if (bytes < 8) return I32{bytes > 0 ? load<std::int32_t>(from) : 0};
  I32 value = bits_as<I32>(Vec<std::uint64_t>{load<std::uint64_t>(from)});
  if (bytes > 8) value[2] = load<std::int32_t>(static_cast<const std::byte*>(from) + 8);
  return value;
}

JUNCO_INLINE void store_first_words(void* to, I32 value, std::ptrdiff_t bytes) {
  if (bytes >= 16) return store(to, value);
  if (bytes >= 8) store(to, bits_as<Vec<std::uint64_t>>(value)[0]);
  if (bytes == 4) store(to, value[0]);
  if (bytes == 12) store(static_cast<std::byte*>(to) + 8, value[2]);
}

JUNCO_INLINE U8 load_first_bytes(const void* from, std::ptrdiff_t bytes) {
  U8 value{};
  copy_short(&value, from, bytes);
  return value;
}

/// One look-up in place of two widenings.
JUNCO_INLINE I32 load_widened(const void* from) {
  const auto bytes = bits_as<U8>(splat<I32>(load<std::int32_t>(from)));
  return bits_as<I32>(vqtbl1q_u8(bytes, bits_as<U8>(U32{0, 1, 2, 3} | 0xffffff00)));
}

JUNCO_INLINE I16 load_widened_to_halves(const void* from) {
  return bits_as<I16>(vmovl_u8(load<uint8x8_t>(from)));
}

#if defined(__ARM_FEATURE_DOTPROD)

#define JUNCO_HAS_BYTE_DOT 1
constexpr bool dot_byte_signed = true;

JUNCO_INLINE I32 dot_bytes(I32 sum, I32 a, I32 b) {
  return vdotq_s32(sum, bits_as<int8x16_t>(a), bits_as<int8x16_t>(b));
}

#else

#define JUNCO_HAS_BYTE_DOT 0

#endif

constexpr bool rounding_takes_any = true;

JUNCO_INLINE U8 round_to_bytes(const F32 (&steps)[4], I16 zero_point) {
  const auto halves = [&](F32 a, F32 b) {
    return vqaddq_s16(vqmovn_high_s32(vqmovn_s32(round_to_int(a)), round_to_int(b)), zero_point);
  };
  return vqmovun_high_s16(vqmovun_s16(halves(steps[0], steps[1])), halves(steps[2], steps[3]));
}

}  // namespace junco::kernels::JUNCO_ISA
