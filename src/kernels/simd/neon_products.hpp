#pragma once

#include "junco/type.hpp"
#include "kernels/simd/half.hpp"

// The instructions that GEMM tiles are made of on AArch64. They are volatile assembly, which keeps
// them in the order written: a tile has no register to spare for a load that the compiler hoists.

namespace junco::kernels::JUNCO_ISA {

// By element: `add<Index>` multiplies the weights of several columns by one `Chunk` of a row's
// vector. An instruction that picks 16 bits reaches only the first 16 registers, hence "x".

struct FloatByElement {
  using Sum = F32;
  using Chunk = float;
  using Weights = F32;
  static constexpr DType dtype = DType::f32;

  template <int Index>
  static JUNCO_INLINE void add(Sum& sum, U8 row, Weights w) {
    asm volatile("fmla %0.4s, %1.4s, %2.s[%3]" : "+w"(sum) : "w"(w), "w"(row), "i"(Index));
  }
};

/// Its loads of 64 bits are those that a Cortex-A53 can issue beside a multiplication.
struct Int16ByElement {
  using Sum = I32;
  using Chunk = std::int16_t;
  using Weights = Vec<std::int16_t, lanes>;
  static constexpr DType dtype = DType::i16;

  template <int Index>
  static JUNCO_INLINE void add(Sum& sum, U8 row, Weights w) {
    asm volatile("smlal %0.4s, %1.4h, %2.h[%3]" : "+w"(sum) : "w"(w), "x"(row), "i"(Index));
  }
};

struct Int8ByElement {
  using Sum = I32;
  using Chunk = std::int32_t;
  using Weights = U8;
  static constexpr DType dtype = DType::i8;

  template <int Index>
  static JUNCO_INLINE void add(Sum& sum, U8 row, Weights w) {
    asm volatile("sdot %0.4s, %1.16b, %2.4b[%3]" : "+w"(sum) : "w"(w), "w"(row), "i"(Index));
  }
};

struct Float16ByElement {
  using Sum = U16;  ///< the bits of eight float16 numbers
  using Chunk = std::uint16_t;
  using Weights = U16;
  static constexpr DType dtype = DType::f16;

  template <int Index>
  static JUNCO_INLINE void add(Sum& sum, U8 row, Weights w) {
    asm volatile("fmla %0.8h, %1.8h, %2.h[%3]" : "+w"(sum) : "w"(w), "x"(row), "i"(Index));
  }

  static JUNCO_INLINE F32 low_half(Sum sum) { return from_float16(vget_low_u16(sum)); }
  static JUNCO_INLINE F32 high_half(Sum sum) {
    return vcvt_high_f32_f16(bits_as<float16x8_t>(sum));
  }
};

// By matrix: `add` multiplies 8 bytes of each of two rows by 8 bytes of each of two columns. The
// sums are the first row's two, and then the second's.

struct Int8ByMatrix {
  using Sum = I32;
  static constexpr DType dtype = DType::i8;

  static JUNCO_INLINE void add(Sum& sum, U8 rows, U8 columns) {
    asm volatile("smmla %0.4s, %1.16b, %2.16b" : "+w"(sum) : "w"(rows), "w"(columns));
  }
};

struct Bfloat16ByMatrix {
  using Sum = F32;
  static constexpr DType dtype = DType::bf16;

  static JUNCO_INLINE void add(Sum& sum, U8 rows, U8 columns) {
    asm volatile("bfmmla %0.4s, %1.8h, %2.8h" : "+w"(sum) : "w"(rows), "w"(columns));
  }
};

}  // namespace junco::kernels::JUNCO_ISA
