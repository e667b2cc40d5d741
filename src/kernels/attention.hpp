#pragma once

#include <cstddef>
#include <cstdint>

#include "junco/type.hpp"
#include "kernels/score_mask.hpp"

namespace junco::kernels {

/// A row of numbers for each key. Uint8 holds two to an element, as `Attend` says. The rows of any
/// type but float32 are dense.
struct KeyRows {
  const std::byte* data;
  DType dtype;
  std::ptrdiff_t key_stride;      ///< in bytes
  std::ptrdiff_t element_stride;  ///< in elements
  std::ptrdiff_t row_bytes;       ///< 0 unless a row is dense
};

/// One query, and how far it has got.
struct QueryRow {
  const float* query;  ///< dense, like the output and the masks
  float* output;
  const std::byte* masks[ScoreMask::most];
  std::int64_t first;  ///< it sees the keys `[first, end)`, and no other affects it
  std::int64_t end;
  float sink;  ///< one more score, or minus infinity
  // The greatest score so far, and the sum of the weights relative to that, which starts as 0.
  float pivot;
  float total;
};

/// For rows that share their keys and values, writes
/// `softmax(beta * masked(capped(query * key * key_scale))) * value * value_scale`, where beta is
/// positive. All kernels are of f32.
///
/// A row's result is the same bits from each kernel, whatever other rows are computed with it, and
/// whatever masked keys follow. For that, each score sums its depth in order. Keys are cut into
/// *segments* at fixed positions. Each segment has a softmax of its own and sums its values in
/// order, and is then merged into what the segments before it gave.
///
/// - "head" packs each segment once, for any number of rows.
/// - "in_place" takes up to its entry's `tile_rows`, and reads at the memory's speed. Keys and
///   values are dense.
/// - "join" merges `parts`, which those gave for one segment at a time, and finishes the rows.
/// - "narrow" moves each row's `first` and `end` past the keys to which its one mask leaves no
/// weight.
struct AttentionArgs {
  static constexpr const char* family = "attention";
  static constexpr std::int64_t segment = 256;
  static constexpr std::int64_t whole = -1;

  QueryRow* rows;
  std::int64_t row_count;
  std::int64_t depth;
  std::int64_t width;
  KeyRows keys;
  KeyRows values;
  /// Or the first key of the one segment to do. Each output is then a *part*: `width` sums, the
  /// pivot and the total.
  std::int64_t only_segment = whole;
  const float* parts;  ///< [segment][row], from the segment of key 0 on

  /// The next call's first key, value and query, which are fetched meanwhile. They may be null.
  const std::byte* next_keys;
  const std::byte* next_values;
  const float* next_query;

  float key_scale;
  float value_scale;
  float beta;
  float soft_cap;                    ///< 0 for none
  ScoreMask masks[ScoreMask::most];  ///< applied in this order
  int mask_count;
  // Otherwise these rows are NaN.
  bool zeroes_nan_weights;
  bool zeroes_blind_rows;  ///< which have no score above minus infinity

  // Scratch. A row of keys or values has room for a multiple of `row_granule` vectors. For "head",
  // the first three hold a segment, or all the keys if those are fewer, rounded up likewise.
  // "in_place" stages `keys_in_place` rows, and packs none.
  static constexpr int row_granule = 2;
  static constexpr std::int64_t keys_in_place = 32;
  float* staged;  ///< of rows as long as the longer of a key and a value
  float* packed_keys;
  float* packed_values;
  float* scores;  ///< for the entry's `tile_rows`, each `score_padding` vectors more than a segment
  float* sums;    ///< as many rows of values
  static constexpr int score_padding = 3;
};

/// "halves" and "neighbours" (f32) are `Rotate`, for pairs that lie so. Strides count bytes.
struct RotateArgs {
  static constexpr const char* family = "rotate";

  std::int64_t rows;
  std::int64_t width;
  std::int64_t pairs;
  bool has_angle_per_element;
  const std::byte* input;
  std::ptrdiff_t input_stride;
  const std::byte* cosines;
  const std::byte* sines;
  std::ptrdiff_t angle_stride;
  float* output;  ///< dense
};

}  // namespace junco::kernels
