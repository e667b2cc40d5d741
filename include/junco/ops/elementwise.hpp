#pragma once

#include "junco/ops/attributes.hpp"

namespace junco {

/// (x). Applies a function to each element of a float or quantized tensor. Plain integers
/// take identity, clamp, abs, square, negate, sign and bit_not, and bools identity and bit_not.
struct Unary {
  static constexpr std::string_view name = "unary";
  UnaryKind kind = UnaryKind::identity;
  float alpha = 0;
  float beta = 0;
  std::optional<Encoding> output = {};
  JUNCO_FIELDS(kind, alpha, beta, output)
};

/// What becomes of a plain integer result that its type cannot hold.
enum class Overflow { wrap, saturate };

/// How a scaled product of plain integers becomes an integer.
enum class Rounding {
  toward_zero,
  half_up,  ///< floor(v + 0.5)
  half_even,
};

// Binary and Multiply broadcast as NumPy does. Plain integers may differ in type: the result is
// worked out exactly, and then fitted to `output`, or else to the wider operand's type.

enum class BinaryKind {
  add,
  subtract,
  minimum,  ///< NaN if either is
  maximum,  ///< NaN if either is
  prelu,    ///< a < 0 ? a * b : a
  divide,   ///< plain integers round toward zero, and give 0 when b is 0
  squared_difference,
  power,  ///< of plain integers: 0 for a negative b, unless a is 1 or -1
  floor_divide,
  modulo,     ///< a - floor(a / b) * b, with the sign of b; for plain integers 0 when b is 0
  remainder,  ///< likewise, with the sign of a
  atan2,      ///< not of plain integers
  // For plain integers, and the first three for bools too. A shift beyond 0 to 64 is one of 64.
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,  ///< keeps the sign
};

/// (a, b). Combines two tensors.
struct Binary {
  static constexpr std::string_view name = "binary";
  BinaryKind kind = BinaryKind::add;
  Overflow overflow = Overflow::wrap;
  Activation activation = {};
  std::optional<Encoding> output = {};
  JUNCO_FIELDS(kind, overflow, activation, output)
};

/// (a, b). `a * b * scale`. `overflow` and `rounding` are for plain integer results, for which a
/// scale of `1.f / 255` means exactly that fraction. Quantized results saturate and round half to
/// even. Quantized operands with a plain integer `output` count as `stored - zero_point`.
struct Multiply {
  static constexpr std::string_view name = "multiply";
  float scale = 1;
  Overflow overflow = Overflow::wrap;
  Rounding rounding = Rounding::toward_zero;
  Activation activation = {};
  std::optional<Encoding> output = {};
  JUNCO_FIELDS(scale, overflow, rounding, activation, output)
};

enum class Comparison { equal, not_equal, less, less_equal, greater, greater_equal };

/// (a, b) -> bool. Compares two tensors of one dtype, or the real values of two quantized ones.
/// They broadcast. Only `not_equal` holds for NaN.
struct Compare {
  static constexpr std::string_view name = "compare";
  Comparison kind = Comparison::equal;
  JUNCO_FIELDS(kind)
};

/// (condition, a, b). `condition ? a : b`, for a bool and two tensors of one encoding. All three
/// broadcast.
struct Select {
  static constexpr std::string_view name = "select";
  JUNCO_FIELDS()
};

/// (x). Converts a tensor that is not quantized. Floats round to nearest even. A float becomes an
/// integer by truncating and saturating, NaN giving 0. Integers keep their low bits.
struct Cast {
  static constexpr std::string_view name = "cast";
  DType to = DType::f32;
  JUNCO_FIELDS(to)
};

/// (x, [scale], [zero point]). Encodes a float tensor, or a quantized one anew, with the
/// quantization of `to`. If that has none, the operands give it: they broadcast to x, and the
/// result is plain.
struct Quantize {
  static constexpr std::string_view name = "quantize";
  Encoding to = {};
  JUNCO_FIELDS(to)
};

/// (x, [scale], [zero point]). Gives the real values of a quantized tensor, or of plain integers
/// with the operands as in Quantize.
struct Dequantize {
  static constexpr std::string_view name = "dequantize";
  DType to = DType::f32;
  JUNCO_FIELDS(to)
};

/// (x). The same bytes in another encoding of the same size, for instance with or without scales.
struct Reinterpret {
  static constexpr std::string_view name = "reinterpret";
  Encoding to = {};
  JUNCO_FIELDS(to)
};

}  // namespace junco
