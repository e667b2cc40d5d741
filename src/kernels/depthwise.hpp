#pragma once

#include "kernels/formats.hpp"

namespace junco::kernels {

/// One output line of a depthwise convolution with at least one vector of channels.
///
/// As in GEMM, the dtype says what a 32-bit word holds: the taps of 1 (f32), 2 (i16) or 4 (u8)
/// lines, which form a group. Integer kernels read and write quantized bytes, and do not subtract
/// the input's zero point. Variant "KsS" has K taps in a line, stride S and no dilation; "any" has
/// no such limits.
struct DepthwiseArgs {
  static constexpr const char* family = "depthwise";
  const std::byte* const*
      lines;  ///< the first pixel under each line of the filter, in whole groups
  std::int64_t groups;
  const std::byte* weights;  ///< words, as [group][tap][channel]
  std::int64_t channels;
  std::int64_t input_width;
  std::int64_t output_width;
  std::int64_t taps;
  std::int64_t stride;
  std::int64_t dilation;
  std::int64_t pad_before;
  InputFormat input_format;
  Epilogue epilogue;
  Destination destination;  ///< overlaps neither the input nor the residual
};

}  // namespace junco::kernels
