#pragma once

#include "kernels/formats.hpp"

// Winograd's transforms, for convolutions of stride 1. A tile of `m` outputs of a filter of
// `r` taps is a polynomial product, which takes only `m + r - 1` multiplications: one at each of as
// many points. Tiles and filters are transformed to their values at the points, a GEMM for each
// point sums over the input channels, and a last transform gives the outputs.
//
// A variant is named after its tile and its filter, such as "4x4_3x3". Points count row by row,
// and strides count bytes. A kernel's dtype is that of the GEMM's words: f32, or i16 for a
// convolution of quantized bytes.

namespace junco::kernels {

/// The i16 transforms have whole factors only, so they give a multiple of each sum of products,
/// which wraps. That tells the sum exactly as long as its magnitude is below this.
constexpr std::int64_t winograd_sum_limit(std::int64_t tile_side) {
  return tile_side == 2 ? 1 << 29 : 1 << 25;
}

/// Tiles side by side in an image, beyond whose edges lie zeros. A dilated tile has its pixels that
/// far apart, so `dilation_x` consecutive tiles interleave. `tiles` is a multiple of that.
struct WinogradStrip {
  const std::byte* image;
  std::int64_t height;
  std::int64_t width;
  std::int64_t channels;
  std::ptrdiff_t pixel_stride;
  std::int64_t top;  ///< of the first tile's first input
  std::int64_t left;
  std::int64_t dilation_y;
  std::int64_t dilation_x;
  std::int64_t tiles;
};

/// For each point and tile, a row of channels that is padded to whole vectors.
struct WinogradValues {
  std::byte* data;
  std::ptrdiff_t point_stride;
  std::ptrdiff_t tile_stride;
};

/// Transforms a panel, whose `tap_bytes` for each tap are whole vectors.
struct WinogradWeightsArgs {
  static constexpr const char* family = "winograd_weights";
  const std::byte* taps;
  std::ptrdiff_t tap_bytes;
  std::byte* points;
  std::ptrdiff_t point_stride;
  bool* is_finite;  ///< cleared if a float result is not
};

struct WinogradInputArgs {
  static constexpr const char* family = "winograd_input";
  WinogradStrip strip;
  WinogradValues values;
  InputFormat format;
};

/// Transforms the sums of some output channels back, and ends in the epilogue. A vector of floats
/// that is not finite is convolved directly instead, so that an infinity or a NaN reaches only the
/// outputs whose windows hold it.
struct WinogradOutputArgs {
  static constexpr const char* family = "winograd_output";
  WinogradStrip strip;
  WinogradValues sums;
  const float* filters;  ///< [output channel][y][x][input channel]; only for floats
  std::int64_t first_channel;
  std::int64_t columns;
  Epilogue epilogue;
  Destination destination;         ///< of the strip's first pixel, at `first_channel`
  std::ptrdiff_t residual_stride;  ///< from pixel to pixel
  std::int64_t output_width;
  /// From that pixel to the output's edges.
  std::int64_t lines_left;
  std::int64_t pixels_left;
};

}  // namespace junco::kernels
