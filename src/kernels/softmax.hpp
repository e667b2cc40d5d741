#pragma once

#include "kernels/formats.hpp"

namespace junco::kernels {

/// Softmax with a positive beta. The output may be the input.
/// - "rows" (f32, u8): over each of `count` consecutive rows of `length` elements.
/// - "columns" (f32): over each of `count` adjacent columns, whose elements are `stride` apart.
/// - "log_rows" and "log_columns" (f32) give the logarithm.
struct SoftmaxArgs {
  static constexpr const char* family = "softmax";
  const std::byte* input;
  std::byte* output;
  std::int64_t count;
  std::int64_t length;
  std::int64_t stride;
  float beta;

  // For bytes.
  const std::int32_t* weights;  ///< 256, by the distance below the row's maximum
  float (*multiplier)(std::int64_t total, float output_scale);
  float output_scale;
  std::int32_t* scratch;  ///< `length` elements
  InputFormat input_format;
  OutputFormat output_format;
};

}  // namespace junco::kernels
