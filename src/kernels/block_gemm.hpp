#pragma once

#include <cstddef>
#include <cstdint>

#include "junco/type.hpp"

// Products of float rows and weights of 2, 4 or 8 bits, which share a scale in each block of the
// depth. The weights are read as one stream, so one row runs at the memory's speed. A row's results
// do not depend on the other rows.
//
// A kernel's name gives the bits, such as "bits4", and its dtype how the rows arrive:
//
//   f32   as floats. Each weight is widened to the float that it stands for.
//   i8    as RoundedRuns, whose products are summed in integers.
//
// "levels2" and "levels4" (f32) look each number up in a table.

namespace junco::kernels {

/// How a panel of weights is laid out. It has one column in each lane, so no sum crosses lanes:
///
///     bias    scales [zero points] [offsets] words words ...    scales [zero points] ...
///             └─ the first block ──────────────────────────┘    └─ the second
///
/// Each of these has an element for each column. The bias and the offsets are floats, and the zero
/// points bytes. A word holds the next 32 bits of a column's unsigned numbers, the first lowest.
struct BlockLayout {
  std::int64_t depth;        ///< a multiple of the kernel's run
  std::int64_t block_depth;  ///< likewise; the last block may be shorter
  DType scales;              ///< f32, f16 or bf16
  bool has_zero_points;      ///< else they are half way up the range
  bool has_offsets;
};

/// Some elements of a row as 8-bit numbers. Four adjacent bytes meet the same field of the four
/// bytes of a word of weights. With 4 bits, that makes the order of the depth 0 2 4 6 1 3 5 7 8 ...
struct RoundedRun {
  static constexpr int depth = 32;
  std::int8_t numbers[depth];
  std::int32_t start;  ///< what the kernel makes the zero points' term of
  float scale;         ///< NaN if an element is not finite
  float sum;           ///< of the rounded elements
};

struct BlockRow {
  const std::byte* input;  ///< as deep as the layout, with zeros at the end
  float* output;           ///< of column 0
  /// For rounded rows: it holds what rounding left of an earlier row, and adds to that one's
  /// output.
  bool is_remainder;
};

/// Multiplies some rows by successive panels.
struct BlockGemmArgs {
  static constexpr const char* family = "block_gemm";
  static constexpr int float_run = 16;
  /// The vectors of columns in a panel. Floats need more chains of sums.
  static constexpr int float_vectors = 4;
  static constexpr int rounded_vectors = 2;
  static constexpr std::int64_t slab_bytes = 128 << 10;

  BlockLayout layout;
  const std::byte* panels;
  std::ptrdiff_t panel_bytes;
  std::int64_t first_column;
  std::int64_t end_column;
  const BlockRow* rows;
  std::int64_t row_count;
  /// 16, which repeat if there are fewer numbers. For "bits2" and "bits4" without zero points, each
  /// is its number less the middle of the range.
  const float* levels;
  /// Aligned scratch for the f32 kernels: the panel as floats, or `slab_bytes` if that is less.
  std::byte* slab;
};

/// Rounds a row for the i8 kernel of the same name and instruction set.
struct RoundRowArgs {
  static constexpr const char* family = "round_row";
  const float* input;
  std::int64_t count;
  RoundedRun* runs;
  bool has_zero_points;
  float* remainders;  ///< gets each element less its rounded value; may be the input, or null
};

}  // namespace junco::kernels
