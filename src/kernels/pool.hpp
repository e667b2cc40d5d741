#pragma once

#include "kernels/formats.hpp"

namespace junco::kernels {

/// The taps of one output pixel's window along its line.
struct PoolSpan {
  std::ptrdiff_t offset;  ///< of the first one that is not padding
  std::int64_t taps;      ///< at least 1
};

/// One output line of pooling. Variants "max", "min" and "sum" combine each window, less the zero
/// point, and scale the result. Sums of bytes must fit int32. "long_sum" (f32) loses fewer
/// digits over thousands of taps. "stored_max" takes at least `least_stored_channels` of bytes that
/// keep their encoding, and does not widen them.
struct PoolArgs {
  static constexpr const char* family = "pool";
  static constexpr std::int64_t least_stored_channels = 4;
  const std::byte* input;  ///< the first line under the windows
  std::int64_t lines;      ///< at least 1
  std::ptrdiff_t line_step;
  std::ptrdiff_t tap_step;
  const PoolSpan* spans;  ///< for each output pixel
  /// Likewise. Bytes are multiplied by it. Sums of floats are divided by it, so that a mean which
  /// float32 holds is exact.
  const float* scales;
  std::int64_t pixels;
  std::int64_t channels;
  std::byte* output;
  InputFormat input_format;
  OutputFormat output_format;
};

}  // namespace junco::kernels
