#pragma once

#include "kernels/formats.hpp"

// In all of these, the output may be exactly an input whose elements have the same size.

namespace junco::kernels {

/// A function of each element, by variant:
/// - f32: "clamp", "leaky_relu" (by alpha), "sigmoid", "tanh", "hard_swish", and "quantize", which
///   divides by alpha and writes bytes.
/// - u8: "dequantize" (times alpha, to floats), "requantize" (times alpha), and "look_up".
struct MapArgs {
  static constexpr const char* family = "map";
  const std::byte* input;
  std::byte* output;
  std::int64_t count;
  float alpha;
  const std::uint8_t* table;  ///< 256 stored bytes, by stored byte
  InputFormat input_format;
  OutputFormat output_format;
};

struct BinaryOperand {
  const std::byte* data;
  std::ptrdiff_t row_stride;
  bool is_repeated;  ///< one element stands for the whole row
  float scale;       ///< for bytes
  InputFormat format;
};

/// Combines rows of two operands into a dense output. The variants are "add", "subtract",
/// "multiply", "minimum", "maximum" and "prelu". For bytes, less their zero points:
/// - add and subtract combine each operand times its scale;
/// - multiply scales the product by `scale`;
/// - the others combine each operand times its scale, and divide by `scale`.
struct BinaryArgs {
  static constexpr const char* family = "binary";
  BinaryOperand a;
  BinaryOperand b;
  std::byte* output;
  std::int64_t rows;
  std::int64_t count;  ///< in a row
  float scale;
  OutputFormat format;
};

}  // namespace junco::kernels
