#pragma once

#include "kernels/descriptors.hpp"
#include "kernels/formats.hpp"

// A depthwise convolution sums over taps and never over channels, but an integer dot product wants
// 4 (or 2) terms side by side in each 32-bit word. So the integer kernels interleave a *group* of 4
// input lines into one line of words, with a word for each pixel and channel.
//
// For a 3x3 filter with lines a, b and c, at a stride of 1, each *step* computes two output lines
// from one group. The weights of a tap are padded with a zero:
//
//   step   group of input lines   first output line   second output line
//   0      0 1 2 3                0, by (a b c 0)     1, by (0 a b c)
//   1      2 3 4 5                2, by (a b c 0)     3, by (0 a b c)
//
// A vector of results then takes 3 dot products, in place of 9 multiplications. A 5x5 filter needs
// two groups in a step: step 0 has those from lines 0 and 4, step 1 from 2 and 6, and step 2 from 4
// and 8. So groups wait in a ring of *slots*, here 3, and a group is interleaved once however many
// steps read it. Sums are exact, so every kernel gives the same bytes.

namespace junco::kernels {

/// Tap `k` of output `i` reads input `i * stride + k * dilation - pad_before`, which is padding
/// unless it lies in `[0, input)`.
struct DepthwiseAxis {
  std::int64_t input;
  std::int64_t output;
  std::int64_t size;
  std::int64_t stride;
  std::int64_t dilation;
  std::int64_t pad_before;
};

/// The groups and slots of an integer kernel, and what else only those kernels need.
struct DepthwiseWords {
  std::int64_t groups;  ///< under the filter
  /// Group `g` of step `i` is in slot `(i + g * group_distance) % slots`. A step is one output
  /// line, or two where the stride across lines is 1.
  std::int64_t slots;
  std::int64_t group_distance;
  bool steps_share_groups;
  /// Aligned. A slot holds the padded line and a vector more, and after the last there is room for
  /// the inputs of three more outputs.
  std::byte* first_slot;
  std::ptrdiff_t slot_bytes;
  const std::byte** terms;  ///< room for the address of each tap of each group
  /// For each block, how many sets of weights add up to its filter. They lie `pass_bytes` apart.
  const std::uint8_t* passes;
  std::ptrdiff_t pass_bytes;
  bool may_overflow;  ///< whether a sum times its multiplier can reach 2^31
  InputFormat input_format;
  /// For a zipped kernel, which needs no slots or terms: stored zero points, if a line is padding.
  const std::byte* padding_line;
};

/// A rectangle of one image of a depthwise convolution.
///
/// Kernels take `merged` adjacent pixels as one wide pixel, which must fill a vector, and cut that
/// into *blocks* of one vector. The last block ends with the pixel, so it may overlap the one
/// before. The epilogue's arrays cover a wide pixel. Merging needs dense pixels on both sides, a
/// stride of 1 along the line, and at least `merged` outputs in it.
///
/// Float weights are `[block][line][tap][lane]`. A kernel for one size of filter takes no dilation
/// along the line.
///
/// Integer kernels read and write quantized bytes, and do not subtract the input's zero point.
/// Their weights are `[block][group][tap][line of the step][lane]`, as words that hold the taps of
/// 2 (i16) or 4 (u8, i8) lines. At a stride of 1 across lines they take no dilation there.
///
/// A zipped kernel has one stride along both axes, no dilation and at most two passes, and writes
/// no int32 sums. It cuts at least 16 channels into *runs*, each of four blocks. A run that is
/// shorter than a vector is repeated.
struct DepthwiseArgs {
  static constexpr const char* family = "depthwise";
  using Descriptor = DepthwiseDescriptor;
  const std::byte* input;
  std::ptrdiff_t input_line_stride;
  std::ptrdiff_t input_pixel_stride;
  DepthwiseAxis y;
  DepthwiseAxis x;
  std::int64_t channels;
  std::int64_t merged;
  const std::byte* weights;
  std::ptrdiff_t block_bytes;
  Epilogue epilogue;
  Destination destination;  ///< overlaps neither the input nor the residual
  std::ptrdiff_t output_line_stride;
  bool outgrows_cache;  ///< whether dense lines are worth prefetching
  DepthwiseWords words;
};

/// The channels in a zipped kernel's next run, when `left` of the pixel's `channels` remain. A run
/// that is longer than `left` starts earlier, so that it ends with the pixel.
[[gnu::always_inline]] constexpr std::int64_t depthwise_run(std::int64_t left,
                                                            std::int64_t channels,
                                                            std::int64_t vector_bytes) {
  std::int64_t length = vector_bytes;
  while (length > 16 && (length > channels || length / 2 >= left)) length /= 2;
  return length;
}

}  // namespace junco::kernels
