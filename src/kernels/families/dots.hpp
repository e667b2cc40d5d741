#pragma once

#include "junco/type.hpp"
#include "kernels/families/streams.hpp"
#include "kernels/simd/half.hpp"
#include "kernels/simd/parts.hpp"

// The kinds of 32-bit word that GEMM and depthwise multiply, lane by lane; see kernels/gemm.hpp.
// For integers, `start` makes a `Sum` of a bias, and `total` gives one number for each lane.

namespace junco::kernels::JUNCO_ISA {

struct FloatDot {
  using Word = float;
  using Sum = F32;
  static constexpr DType dtype = DType::f32;

  static JUNCO_INLINE Sum step(Sum sum, Sum a, Sum w) { return mul_add(a, w, sum); }
};

#if defined(__AVX512VNNI__)
struct Bfloat16Dot {
  using Word = float;
  using Sum = F32;
  static constexpr DType dtype = DType::bf16;

  static JUNCO_INLINE Sum step(Sum sum, Sum a, Sum w) { return dot_bfloat16(sum, a, w); }
};
#endif

struct IntegerDot {
  using Word = std::int32_t;
  using Sum = I32;

  static JUNCO_INLINE Sum start(I32 bias) { return bias; }
  static JUNCO_INLINE I32 total(Sum sum) { return sum; }
};

struct Int16Dot : IntegerDot {
  static constexpr DType dtype = DType::i16;
  static constexpr int depth = 2;
  /// A byte times this is a word of that byte.
  static constexpr std::int32_t byte_spread = 0x00010001;

#if defined(JUNCO_NEON)
  /// No instruction adds a word's two products, so they stay apart until the end.
  struct Sum {
    I32 low;
    I32 high;

    friend JUNCO_INLINE void isolate(Sum& sum) { asm volatile("" : "+w"(sum.low), "+w"(sum.high)); }
  };

  static JUNCO_INLINE Sum start(I32 bias) {
    return {zip_pieces<0>(bias, I32{}), zip_pieces<1>(bias, I32{})};
  }
  static JUNCO_INLINE Sum step(Sum sum, I32 a, I32 w) {
    asm("smlal %0.4s, %1.4h, %2.4h" : "+w"(sum.low) : "w"(a), "w"(w));
    asm("smlal2 %0.4s, %1.8h, %2.8h" : "+w"(sum.high) : "w"(a), "w"(w));
    return sum;
  }
  static JUNCO_INLINE I32 total(Sum sum) { return add_pairs(sum.low, sum.high); }
#else
  static JUNCO_INLINE Sum step(Sum sum, I32 a, I32 w) { return dot_halves(sum, a, w); }
#endif
};

#if JUNCO_HAS_BYTE_DOT
struct Int8Dot : IntegerDot {
  static constexpr DType dtype = dot_byte_signed ? DType::i8 : DType::u8;
  static constexpr int depth = 4;
  static constexpr std::int32_t byte_spread = 0x01010101;

  static JUNCO_INLINE Sum step(Sum sum, I32 a, I32 w) { return dot_bytes(sum, a, w); }
};
#endif

}  // namespace junco::kernels::JUNCO_ISA
