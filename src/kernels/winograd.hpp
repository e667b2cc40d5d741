#pragma once

#include "kernels/descriptors.hpp"
#include "kernels/formats.hpp"

// Winograd's transforms, for convolutions of stride 1. A tile of `m` outputs of a filter of
// `r` taps is a polynomial product, which takes only `m + r - 1` multiplications: one at each of as
// many points. Tiles and filters are transformed to their values at the points, a GEMM for each
// point sums over the input channels, and a last transform gives the outputs.
//
// A descriptor gives the tile and the filter. Points count row by row, and strides count bytes. A
// kernel's dtype is that of the GEMM's words: f32, or i16 for a convolution of quantized bytes.
//
// More than 8 points along an axis would round badly, so a long filter is cut into *segments* of 4
// taps. Each has its own values, and the GEMM for a point sums over the segments too. For 7 taps:
//
//   segment 0   taps 0 to 3   inputs 0 to 7    products at points 0 to 7
//   segment 1   taps 4 to 6   inputs 4 to 10   products at points 0 to 6
//
// That makes 15 products for 5 outputs, in place of 35. A short segment's last product is zero.
//
// In floats, every output of a tile gets the rounding errors of all the tile's inputs. That is
// harmless only while each output's own window is about as strong as the tile. A tile where one is
// not is *direct*: it is convolved tap by tap. Take a filter of 3 taps and a tile of 4 outputs:
//
//   inputs  2 1 3 1 2 1     transformed
//   inputs  2 1 3 1 2 1e9   direct, or the first three outputs would be wrong by about 100
//   inputs  0 0 0 1 2 1     direct, or the first output would not be exactly its bias
//   inputs  2 1 3 1 2 NaN   direct, or all four outputs would be NaN

namespace junco::kernels {

/// The i16 transforms have whole factors only, so they give a multiple of each sum of products,
/// which wraps. That tells the sum exactly as long as its magnitude is below this.
constexpr std::int64_t winograd_sum_limit(std::int64_t tile_side) {
  return tile_side == 2 ? 1 << 29 : 1 << 25;
}

constexpr int winograd_most_points = 36;

constexpr int winograd_segment_taps = 4;
constexpr int winograd_segment_outputs = 5;
constexpr int winograd_segment_points = winograd_segment_taps + winograd_segment_outputs - 1;

constexpr int winograd_segmented_products(int taps) {
  const int has_short_segment = taps % winograd_segment_taps != 0 ? 1 : 0;
  const int segments = taps / winograd_segment_taps + has_short_segment;
  return segments * winograd_segment_points - has_short_segment;
}

/// A tile is direct if it has over this many times the energy of one of its windows. A pixel's
/// energy is the sum of its channels' squares, each times the channel's importance.
constexpr float winograd_energy_limit = 256;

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
  /// From the first tile's first output to the output's edges.
  std::int64_t lines_left;
  std::int64_t pixels_left;
};

/// For each point and tile, a row of channels that is padded to whole vectors. One segment's points
/// follow another's.
struct WinogradValues {
  std::byte* data;
  std::ptrdiff_t point_stride;
  std::ptrdiff_t tile_stride;
};

/// Transforms a panel, whose `tap_bytes` for each tap are whole vectors. A point gets as many
/// bytes for each segment.
struct WinogradWeightsArgs {
  static constexpr const char* family = "winograd_weights";
  using Descriptor = WinogradDescriptor;
  const std::byte* taps;
  std::ptrdiff_t tap_bytes;
  std::byte* points;
  std::ptrdiff_t point_stride;
};

/// The values of a direct tile are its pixels themselves, one at each point.
struct WinogradInputArgs {
  static constexpr const char* family = "winograd_input";
  using Descriptor = WinogradDescriptor;
  WinogradStrip strip;
  WinogradValues values;
  InputFormat format;
  // Only for floats.
  const float* importances;  ///< positive, for each channel, and padded to whole vectors
  bool* is_direct;           ///< written for each tile
};

/// Transforms the sums of some output channels back, and ends in the epilogue. The sums of a direct
/// tile are its outputs themselves, row by row, at its first points.
struct WinogradOutputArgs {
  static constexpr const char* family = "winograd_output";
  using Descriptor = WinogradDescriptor;
  WinogradStrip strip;
  WinogradValues sums;    ///< which it may overwrite
  const bool* is_direct;  ///< for each tile; only for floats
  std::int64_t first_channel;
  std::int64_t columns;
  Epilogue epilogue;
  Destination destination;         ///< of the strip's first pixel, at `first_channel`
  std::ptrdiff_t residual_stride;  ///< from pixel to pixel
  std::int64_t output_width;
};

}  // namespace junco::kernels
