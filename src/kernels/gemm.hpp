#pragma once

#include "kernels/descriptors.hpp"
#include "kernels/formats.hpp"

// Matrix products, and through them convolutions. Kernels work on 32-bit words of depth, and their
// dtype says what a word holds:
//
//   f32   one float
//   f16   two float16 numbers
//   bf16  two bfloat16 numbers
//   i16   two activations and two weights, each less its zero point
//   u8    four unsigned activations and four signed weights
//   i8    four signed activations and four signed weights
//
// Float kernels of every dtype write float32. An instruction set has u8 or i8 kernels, or neither.
// Integer kernels write quantized bytes or, if the epilogue has no multipliers, their int32 sums.

namespace junco::kernels {

/// The left matrix, read where it lies. Row `m` starts at
/// `data + m / width * line_step + m % width * step`, and is made of runs of equal length: one for
/// a plain matrix, and one for each row of a convolution's filter.
struct GemmRows {
  const std::byte* data;
  std::int64_t count;
  std::int64_t width;
  std::ptrdiff_t step;
  std::ptrdiff_t line_step;
  const std::ptrdiff_t* run_offsets;
  std::int64_t runs;
  std::ptrdiff_t run_bytes;  ///< read up to a whole word, whose extra weights are zero
};

/// A residual that is laid out unlike the output, and counts as zero beyond its columns.
struct ResidualShape {
  std::ptrdiff_t row_stride = 0;  ///< 0 for a residual that is like the output
  std::int64_t columns = 0;       ///< from the panel's first, and at most the panel's
};

/// Turns int32 sums into float32 results. The arrays are like an epilogue's:
///
///   float(sum - zero_point * weight_sums[channel]) * (scale * channel_scales[channel])
struct SumScaling {
  const std::uint32_t* weight_sums;
  const float* channel_scales;
  std::uint32_t zero_point;
  float scale;
};

/// Multiplies the rows by one panel of weights, laid out as [run][chunk][column]. A *chunk* is some
/// of one column's depth, and a run's last one is filled with zeros. The descriptor gives the
/// panel's columns and the size of a chunk. With chunks of two elements, and `wKC` for the weight
/// at depth K of column C, a panel of three columns starts
///
///   w00 w10  w01 w11  w02 w12    w20 w30  w21 w31  w22 w32
///
/// The sums of f16 kernels are float16 within each block of the depth. Their panel starts with a
/// float32 for each column, which its weights are to be multiplied by: so the weights can be made
/// too small for a block's sum to overflow.
struct GemmArgs {
  static constexpr const char* family = "gemm";
  using Descriptor = GemmDescriptor;
  static constexpr std::int64_t float16_block = 128;
  GemmRows rows;
  const std::byte* panel;
  std::int64_t first_channel;     ///< indexes the epilogue's arrays
  std::int64_t columns;           ///< they reach into the panel's last vector
  const std::int32_t* row_terms;  ///< one for each row, added to its integer sums; null for none
  Epilogue epilogue;
  Destination destination;  ///< of the panel's first column
  ResidualShape residual_shape = {};
  /// As many bytes as the panel has are fetched from here into the cache meanwhile; null for none.
  const std::byte* next_panel = nullptr;
  const SumScaling* scaling = nullptr;  ///< for an integer kernel that would write its sums
};

/// Writes `factor` times the sum of each row of bytes: what a weight zero point costs.
struct RowSumArgs {
  static constexpr const char* family = "row_sum";
  GemmRows rows;
  std::int32_t factor;
  std::int32_t* terms;
};

/// Rewrites quantized "bytes", or "floats" of 32 bits, as what the GEMM of the same dtype reads.
struct PackInputArgs {
  static constexpr const char* family = "pack_input";
  const std::byte* input;
  std::byte* output;
  std::int64_t count;
  InputFormat format;
};

}  // namespace junco::kernels
