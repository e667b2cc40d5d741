#pragma once

#if defined(__SSSE3__)
#include <tmmintrin.h>
#elif defined(JUNCO_NEON)
#include <arm_neon.h>
#endif

#include "kernels/simd/vec.hpp"

namespace junco::kernels::JUNCO_ISA {

using Bytes16 = Vec<std::uint8_t, 16>;

#if defined(__SSSE3__)

#define JUNCO_HAS_BYTE_SHUFFLE 1

/// Byte `i` is `bytes[selectors[i]]` for a selector below 16, and zero for 0x80.
JUNCO_INLINE Bytes16 shuffle_bytes(Bytes16 bytes, Bytes16 selectors) {
  return bits_as<Bytes16>(_mm_shuffle_epi8(bits_as<__m128i>(bytes), bits_as<__m128i>(selectors)));
}

#elif defined(JUNCO_NEON)

#define JUNCO_HAS_BYTE_SHUFFLE 1

JUNCO_INLINE Bytes16 shuffle_bytes(Bytes16 bytes, Bytes16 selectors) {
  return vqtbl1q_u8(bytes, selectors);
}

#else

#define JUNCO_HAS_BYTE_SHUFFLE 0

#endif

}  // namespace junco::kernels::JUNCO_ISA
