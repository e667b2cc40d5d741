#pragma once

#include "backends/cpu/product/depthwise/packing.hpp"
#include "kernels/depthwise.hpp"

namespace junco::backends::cpu {

/// Which kernel computes a depthwise convolution, and in what pieces.
struct DepthwisePlan {
  kernels::Kernel<kernels::DepthwiseArgs> kernel;
  DepthwiseLayout layout;
  Plane plane;
  std::ptrdiff_t input_element_bytes;
  std::ptrdiff_t output_element_bytes;

  /// At a stride of 1, outputs that lie a dilation apart form an image with no dilation: a phase.
  std::int64_t line_phases = 1;
  std::int64_t pixel_phases = 1;
  /// A call takes a strip of pixels and channels down the band, so that what it reuses stays in the
  /// first cache. The last strip of channels takes any fewer than `least_channels` that are left.
  std::int64_t strip_pixels = 0;
  std::int64_t strip_channels = 0;
  std::int64_t least_channels = 0;
  bool outgrows_cache = false;
  kernels::DepthwiseWords words = {};  ///< less its addresses and its format
  double cycles_per_line = 0;

  /// Offsets in bytes.
  struct Scratch {
    std::size_t padding_line;
    std::size_t terms;
    std::size_t slots;
    // Only where pixels are merged.
    std::size_t bias;
    std::size_t factors;
    std::size_t output_line;
    std::size_t residual_line;
    std::size_t bytes;
  } scratch = {};
};

/// For a convolution that DepthwiseAlgorithm suits.
DepthwisePlan plan_depthwise(const Convolution& convolution, const Lowering& lowering);

}  // namespace junco::backends::cpu
