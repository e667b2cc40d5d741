#pragma once

#include "kernels/formats.hpp"

// Kernels that sum up dense rows, none of which is empty.

namespace junco::kernels {

/// "sum", "min" and "max" (f32, u8) combine each of `count` consecutive rows, less the zero point,
/// and scale the result as PoolArgs does. Sums of bytes must fit int32. "mean" (f32) is a sum that
/// works in float64 throughout, so that a row of equal numbers gives that number.
struct ReduceRowsArgs {
  static constexpr const char* family = "rows";
  const std::byte* input;
  std::byte* output;
  std::int64_t count;
  std::int64_t length;
  double scale;
  InputFormat input_format;
  OutputFormat output_format;
};

struct Standardization {
  float mean;
  float factor;  ///< 1 / sqrt(variance + epsilon)
};

/// "moments" (f32) measures each of some consecutive rows.
struct MomentsArgs {
  static constexpr const char* family = "rows";
  const float* input;
  std::int64_t rows;
  std::int64_t length;
  float epsilon;
  bool is_centred;  ///< else the mean counts as 0
  Standardization* results;
};

/// "standardize" (f32) writes `(x - mean) * factor * scale + bias`, for consecutive rows of `count`
/// elements that share the scale and the bias. The output may be the input.
struct StandardizeArgs {
  static constexpr const char* family = "rows";
  // What stands in for a scale or a bias that is left out.
  static constexpr float no_scale = 1;
  static constexpr float no_bias = -0.0F;
  const std::byte* input;
  const std::byte* scale;
  const std::byte* bias;
  std::byte* output;
  std::int64_t rows;
  std::int64_t count;
  const Standardization* by;  ///< for each row
  bool is_scale_dense;        ///< else it is one element, which repeats
  bool is_bias_dense;
};

}  // namespace junco::kernels
