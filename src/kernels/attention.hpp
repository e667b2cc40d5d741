#pragma once

#include <cstddef>
#include <cstdint>

namespace junco::kernels {

/// Strides count floats.
struct StridedMatrix {
  const float* data;
  std::ptrdiff_t row_stride;
  std::ptrdiff_t column_stride;
};

/// A dense row of floats or bools for each row of scores.
struct ScoreMask {
  enum Kind { add, fill_where_false, fill_where_true };
  Kind kind;
  float fill;
  const std::byte* data;
  std::ptrdiff_t row_stride;  ///< in bytes
};

/// "head" (f32) writes `softmax(beta * masked(query * key * key_scale)) * value * value_scale`, for
/// a positive beta. A row's result does not depend on which other rows are computed with it.
///
/// "in_place" (f32) does the same for a few rows, which would not repay packing. It needs each key
/// and each value to be dense, and never null. Its `packed_key` has room for the entry's
/// `tile_rows` queries in whole vectors, and it has no use for `packed_value`.
struct AttentionArgs {
  static constexpr const char* family = "attention";
  static constexpr int most_masks = 3;
  static constexpr int panel_vectors = 2;

  std::int64_t rows;
  std::int64_t depth;
  std::int64_t keys;
  std::int64_t width;
  const float* query;  ///< [rows, depth], with dense rows
  std::ptrdiff_t query_stride;
  StridedMatrix key;    ///< [depth, keys]; null if `packed_key` holds it from the last call
  StridedMatrix value;  ///< [keys, width]; likewise
  float* output;        ///< [rows, width], with dense rows
  std::ptrdiff_t output_stride;
  /// The next call's, which are fetched meanwhile. They have the same strides, and may be null.
  const float* next_query;
  const float* next_key;
  const float* next_value;
  float key_scale;
  float value_scale;
  float beta;
  ScoreMask masks[most_masks];  ///< applied in this order
  int mask_count;
  bool zeroes_nan_weights;

  // Scratch. The first two have their matrix's size, with the columns rounded up to whole panels.
  float* packed_key;
  float* packed_value;
  float* scores;                ///< the entry's `tile_rows` rows
  std::ptrdiff_t score_stride;  ///< at least one vector more than `keys`
};

}  // namespace junco::kernels
