#pragma once

#include "kernels/formats.hpp"

// Matrix products, and through them convolutions. Kernels work on 32-bit words of depth, and their
// dtype says what a word holds:
//
//   f32   one float
//   i16   two activations and two weights, each less its zero point
//   u8    four unsigned activations and four signed weights
//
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

/// Multiplies the rows by one panel of weights. Variant "vN" has a panel N vectors wide, laid out
/// as [run][word][column]. Variant "hN" has one N half vectors wide, which fills its vectors with
/// two words at a time: [run][pair of words][column][2], where a run's odd word is paired with
/// zero.
struct GemmArgs {
  static constexpr const char* family = "gemm";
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
};

/// Writes `factor` times the sum of each row of unsigned bytes: what a weight zero point costs.
struct RowSumArgs {
  static constexpr const char* family = "row_sum";
  GemmRows rows;
  std::int32_t factor;
  std::int32_t* terms;
};

/// Rewrites quantized bytes as what the GEMM of the same dtype reads.
struct StageArgs {
  static constexpr const char* family = "stage";
  const std::byte* input;
  std::byte* output;
  std::int64_t count;
  InputFormat format;
};

}  // namespace junco::kernels
