#pragma once

#include "junco/ops/attributes.hpp"

namespace junco {

/// (x). Applies a function to each element of a float or quantized tensor.
struct Unary {
  static constexpr std::string_view name = "unary";
  UnaryKind kind = UnaryKind::identity;
  float alpha = 0;
  float beta = 0;
  std::optional<Encoding> output = {};
  JUNCO_FIELDS(kind, alpha, beta, output)
};

enum class BinaryKind {
  add,
  subtract,
  minimum,  ///< NaN if either is
  maximum,  ///< NaN if either is
  prelu,    ///< a < 0 ? a * b : a
};

/// (a, b). Combines two tensors, broadcast as in NumPy. Plain integers wrap.
struct Binary {
  static constexpr std::string_view name = "binary";
  BinaryKind kind = BinaryKind::add;
  Activation activation = {};
  std::optional<Encoding> output = {};
  JUNCO_FIELDS(kind, activation, output)
};

/// (a, b). Multiplies two tensors, broadcast as in NumPy.
struct Multiply {
  static constexpr std::string_view name = "multiply";
  Activation activation = {};
  std::optional<Encoding> output = {};
  JUNCO_FIELDS(activation, output)
};

/// (x). Converts a tensor that is not quantized. Floats round to nearest even. A float becomes an
/// integer by truncating and saturating, NaN giving 0. Integers keep their low bits.
struct Cast {
  static constexpr std::string_view name = "cast";
  DType to = DType::f32;
  JUNCO_FIELDS(to)
};

/// (x). Encodes a float tensor, or a quantized one anew, with the quantization of `to`.
struct Quantize {
  static constexpr std::string_view name = "quantize";
  Encoding to = {};
  JUNCO_FIELDS(to)
};

/// (x). Gives the real values of a quantized tensor.
struct Dequantize {
  static constexpr std::string_view name = "dequantize";
  DType to = DType::f32;
  JUNCO_FIELDS(to)
};

}  // namespace junco
