#pragma once

#include <cstddef>
#include <cstdint>

#include "junco/type.hpp"

// ArgMax and ArgMin. The input is `blocks` consecutive matrices of `length` rows, each of `stride`
// elements, and the output has a row of `stride` indices for each. In the table, an unsigned dtype
// stands for all integers of its size, and f16 for bf16 too.

namespace junco::kernels {

/// Finds where each column has its extreme.
/// - "short_rows": `stride` is 1, and a row is within the limits below.
/// - "long_rows": `stride` is 1.
/// - "columns": only the first `columns` of each matrix: all, or at least `fewest_columns`.
/// - "merge": all columns, among the `parts` candidates that each has.
struct ArgExtremeArgs {
  static constexpr const char* family = "arg_extreme";
  static constexpr std::int64_t most_short_row_bytes = 1024;
  static constexpr std::int64_t most_short_row_int8s = 128;  ///< since an int8 numbers them
  static constexpr std::int64_t fewest_columns = 64;

  const std::byte* input;
  std::byte* output;
  std::int64_t blocks;
  std::int64_t length;
  std::int64_t stride;
  std::int64_t columns;
  DType dtype;
  int index_bytes;  ///< 4 or 8
  bool least;
  bool last;

  // For "merge".
  const std::int64_t* candidates;  ///< an output for each part, counted from that part's start
  std::int64_t parts;
  std::int64_t part_length;
};

}  // namespace junco::kernels
