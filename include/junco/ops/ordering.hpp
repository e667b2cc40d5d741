#pragma once

#include "junco/ops/attributes.hpp"

// Operators that sort or select. NaN is greater than every number, and equal elements keep their
// order. Indices are int64.

namespace junco {

/// (x, [count]) -> (values, indices). The `count` greatest elements along `axis`, from the
/// greatest. The operand replaces the field.
struct TopK {
  static constexpr std::string_view name = "top_k";
  std::int64_t count = 1;
  std::int64_t axis = -1;
  bool least = false;  ///< the least, from the least
  JUNCO_FIELDS(count, axis, least)
};

/// (x) -> (slices, first indices, inverse, counts). The distinct slices along the first axis, where
/// each first occurs, which of them each slice of x is, and how often each occurs.
struct Unique {
  static constexpr std::string_view name = "unique";
  bool sorted = true;  ///< else in the order in which they first occur
  JUNCO_FIELDS(sorted)
};

/// (boxes [N, B, 4], scores [N, C, B], limit, [overlap], [least score], [sigma]) -> (chosen [K, 3],
/// scores [K]). For each image and class, chooses up to `limit` boxes, from the best score above
/// the least, passing over those whose intersection over union with a chosen one exceeds `overlap`.
/// A positive sigma also scales a score by `exp(-iou^2 / (2 * sigma))`. A box is two opposite
/// corners (y, x, y, x). Each row of `chosen` is an image, a class and a box.
struct NonMaxSuppression {
  static constexpr std::string_view name = "non_max_suppression";
  JUNCO_FIELDS()
};

}  // namespace junco
