#pragma once

#include <cstddef>
#include <cstdint>

// How kernels read and write numbers. Quantized bytes of either sign share their kernels: an int8
// has its top bit flipped on the way in and out, which makes it a uint8 that is 128 greater, and
// every zero point and bound below is in those unsigned terms. Only the input of
// an i8 kernel is the other way round: there the uint8 is flipped, and the zero point is signed.

namespace junco::kernels {

struct InputFormat {
  std::uint8_t flip;  ///< 0x80 or 0
  std::uint8_t zero_point;
};

/// Floats are clamped to `[low, high]`. For bytes, those are stored values.
struct OutputFormat {
  float low;
  float high;
  std::uint8_t flip;
  std::uint8_t zero_point;
};

/// What GEMM and depthwise do with their sums. The arrays have one element for each channel, and
/// are padded to whole vectors.
/// - Floats: add the bias, add the residual, scale negative values by the slope, clamp.
/// - Integers: add the bias, wrapping; multiply as a float, round, add the zero point, clamp.
struct Epilogue {
  const void* bias;          ///< float or int32
  const float* multipliers;  ///< for integers
  const float* slopes;       ///< null for none
  OutputFormat format;
};

/// Where GEMM and depthwise put their results: one row of channels for each pixel.
struct Destination {
  std::byte* output;
  const std::byte* residual;  ///< laid out like the output; null for none
  std::ptrdiff_t row_stride;
};

}  // namespace junco::kernels
