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

/// Multiplies the rows by one panel of weights. Variant "vN" has a panel N vectors wide, laid out
/// as [run][word][column].
struct GemmArgs {
  static constexpr const char* family = "gemm";
  GemmRows rows;
  const std::byte* panel;
  std::int64_t first_channel;     ///< indexes the epilogue's arrays
  std::int64_t columns;           ///< more than N - 1 vectors
  const std::int32_t* row_terms;  ///< one for each row, added to its integer sums; null for none
  Epilogue epilogue;
  Destination destination;  ///< of the panel's first column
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
