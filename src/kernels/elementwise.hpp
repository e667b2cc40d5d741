#pragma once

#include "kernels/descriptors.hpp"
#include "kernels/formats.hpp"

// Kernels over dense arrays. In all but ExpandArgs, the output may be exactly an input whose
// elements have the same size.

namespace junco::kernels {

/// A function of each element, by variant:
/// - f32: the common UnaryKinds, by their names, and "quantize", which divides by alpha and writes
///   bytes.
/// - u8: "dequantize" (times alpha, to floats).
/// - f64: "sqrt".
/// - Plain integers: "clamp", to `bounds`.
struct MapArgs {
  static constexpr const char* family = "map";
  const std::byte* input;
  std::byte* output;
  std::int64_t count;
  float alpha;
  float beta;
  std::uint64_t bounds[2];  ///< in their low bits
  InputFormat input_format;
  OutputFormat output_format;
};

/// How an integer product is scaled: by `numerator / 2^shift`, or by 1/255.
struct IntegerScale {
  std::int64_t numerator = 1;
  int shift = 0;  ///< from 1 to two less than the bits that the product is computed in
  // Added before the shift, to round. For 1/255, `bias` is added to the magnitude.
  std::int64_t bias = 0;
  std::int64_t bias_if_negative = 0;
  std::int64_t bias_if_odd = 0;  ///< 0 or 1, where the unrounded result is odd
};

/// The constants of a binary kernel.
struct Arithmetic {
  float a_scale = 1;
  float b_scale = 1;
  float scale = 1;
  InputFormat a_format = {};
  InputFormat b_format = {};
  OutputFormat format = {};
  IntegerScale integer_scale = {};
  bool saturates = false;
};

/// Combines two arrays. The variants are "multiply" and the BinaryKinds to squared_difference.
/// - f32 and f64 have them all, multiply the product by `scale`, and clamp.
/// - Plain integers wrap. All have add, subtract, multiply, minimum and maximum; i32 and i64 have
///   the rest too. Those two and u8 also have bit_and, bit_or and bit_xor.
struct BinaryArgs {
  static constexpr const char* family = "binary";
  using Descriptor = ScaledProductDescriptor;
  const std::byte* a;
  const std::byte* b;
  std::byte* output;
  std::int64_t count;
  const Arithmetic* arithmetic;
};

// More variants of BinaryArgs:
//
// "equal", "not_equal", "less" and "less_equal" (f32, f64, i32, i64, u64) write bools.
//
// Quantized bytes (u8), less their zero points:
// - "quantized_add" and "quantized_subtract" combine each operand times its scale, which is
//   below 2^22;
// - "quantized_minimum", "quantized_maximum" and "quantized_prelu" then divide by `scale` too;
// - "quantized_multiply" multiplies the product by `scale`, whose magnitude is at most 512.
//   "quantized_multiply_factors" takes `b` from the conversion "to_factors".
//
// Scaled products of plain integers have a descriptor, and come with each of its divisors:
// - i32 and i64, all three types alike. They have a numerator, and the product must not overflow.
// - u8 and i16, all three alike; u8 by u8 to i16; i16 by i16 to i32; and i16 by u8 to i16. These
//   have no numerator, and may saturate.

/// Converts between a stored dtype, which names the kernel, and a type to compute in.
/// - "to_int32", "to_int64": from narrower integers, less the zero point.
/// - "from_int32", "from_int64": to narrower integers, and to the unsigned one of the same size.
/// - "to_float32", "from_float32": for f16 and bf16, and quantized integers of 8 and 16 bits.
/// - "cast_to_int32", "cast_to_float64", "cast_to_bool" (f32) and "cast_to_float32" (i32, i64,
/// f64):
///   as Cast.
/// - "to_factors": quantized bytes (u8), as four bytes each in a layout of the kernels' own, padded
///   to a multiple of 64 elements.
struct ConvertArgs {
  static constexpr const char* family = "convert";
  const std::byte* input;
  std::byte* output;
  std::int64_t count;
  float scale;
  std::int32_t zero_point;
  std::int32_t low;  ///< the range of stored quantized results
  std::int32_t high;
  InputFormat format;  ///< for "to_factors"
  bool saturates;      ///< for plain integer results
};

/// `condition ? a : b`. The variant "select" serves elements by their size (u8, u16, u32, u64).
struct SelectArgs {
  static constexpr const char* family = "choose";
  const std::byte* condition;
  const std::byte* a;
  const std::byte* b;
  std::byte* output;
  std::int64_t count;
};

/// Writes out a broadcast operand as dense rows. The variant "copy" (u8) takes each row from its
/// offset, and "repeat" (u8, u16, u32, u64) fills it with the one element there. Either may write
/// `overrun` bytes past the last row.
struct ExpandArgs {
  static constexpr const char* family = "expand";
  static constexpr std::ptrdiff_t overrun = 64;
  const std::byte* input;
  std::byte* output;
  const std::int32_t* offsets;  ///< in bytes
  std::int64_t rows;
  std::ptrdiff_t row_bytes;
};

}  // namespace junco::kernels
