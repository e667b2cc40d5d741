#pragma once

#include <cstddef>
#include <cstdint>

// The output of a scatter is a list of slices. Indices are first turned into the numbers of slices,
// so that all are judged before anything is written.

namespace junco::kernels {

/// An axis that an index addresses. Its stride counts slices.
struct IndexedAxis {
  std::int64_t extent;
  std::int64_t stride;
};

/// Finds the slice of each update, from its `depth` indices: `row * row_stride + column *
/// column_stride + origin`, plus each index times its stride. It is -1 if one is out of range.
/// Variant "slices", dtypes i32 and i64.
struct LocateArgs {
  static constexpr const char* family = "locate";
  const std::byte* indices;
  std::int64_t* targets;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t origin;
  std::int64_t row_stride;
  std::int64_t column_stride;
  const IndexedAxis* axes;
  int depth;
  bool negative_from_end;
  bool wraps;
  bool* is_any_outside;  ///< set if so, and otherwise left alone
};

/// Which update goes to which slice.
struct Placement {
  std::int64_t slice;
  std::int64_t update;
};

constexpr std::int64_t short_slice = 4;

/// Makes the output's slices `[begin, end)` from the base's and from the updates that are placed
/// there, in the list's order. If the base is the output, no other slice is touched. If it is not,
/// the list is sorted by slice.
///
/// The variants are "update" (for u8 to u64), "add", "subtract" and "multiply" (for those and the
/// floats), and "max" and "min" (for all but bool).
struct ScatterArgs {
  static constexpr const char* family = "scatter";
  const std::byte* base;
  const std::byte* updates;
  std::byte* output;
  const Placement* placements;
  /// In place of `placements`, if the base is the output and slices are whole and no wider than
  /// `short_slice`: the slice of every update. Those outside `[begin, end)` are left out.
  const std::int64_t* targets;
  std::int64_t count;
  std::int64_t begin;
  std::int64_t end;
  std::int64_t width;   ///< the elements to make in each slice
  std::int64_t stride;  ///< the elements from one slice or update to the next
};

/// Quantized elements of 1 or 2 bytes, in the unsigned terms of kernels/formats.hpp.
struct QuantizedFormat {
  float scale;
  std::int32_t zero_point;
  std::int32_t flip;
  std::int32_t bytes;
};

/// Likewise, but in float32, with one rounding after an element's last update. The list is always
/// sorted. The same six variants, for dtype u8.
struct QuantizedScatterArgs {
  static constexpr const char* family = "quantized_scatter";
  ScatterArgs scatter;
  QuantizedFormat base;
  QuantizedFormat updates;
  QuantizedFormat output;
  /// Whether slices without an update are made too, wherever the base is.
  bool requantizes;
};

}  // namespace junco::kernels
