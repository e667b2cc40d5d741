#pragma once

#include "junco/type.hpp"
#include "kernels/families/streams.hpp"

// The three kinds of 32-bit word that GEMM and depthwise multiply; see kernels/gemm.hpp.

namespace junco::kernels::JUNCO_ISA {

struct FloatDot {
  using Word = float;
  using Sum = F32;
  static constexpr DType dtype = DType::f32;
  static constexpr int depth = 1;

  static JUNCO_INLINE Sum step(Sum sum, Sum a, Sum w) { return mul_add(a, w, sum); }
};

struct HalvesDot {
  using Word = std::int32_t;
  using Sum = I32;
  static constexpr DType dtype = DType::i16;
  static constexpr int depth = 2;
  /// A byte times this is a word of that byte.
  static constexpr std::int32_t byte_spread = 0x00010001;

  static JUNCO_INLINE Sum step(Sum sum, Sum a, Sum w) { return dot_halves(sum, a, w); }
};

#if JUNCO_HAS_BYTE_DOT
struct BytesDot {
  using Word = std::int32_t;
  using Sum = I32;
  static constexpr DType dtype = DType::u8;
  static constexpr int depth = 4;
  static constexpr std::int32_t byte_spread = 0x01010101;

  static JUNCO_INLINE Sum step(Sum sum, Sum a, Sum w) { return dot_bytes(sum, a, w); }
};
#endif

/// Calls `body(Dot{})` for each kind that this instruction set does better than the one it extends.
template <class Body>
void for_each_dot(const Body& body) {
  body(HalvesDot{});
#if JUNCO_HAS_BYTE_DOT
  body(BytesDot{});
#else
  body(FloatDot{});
#endif
}

}  // namespace junco::kernels::JUNCO_ISA
