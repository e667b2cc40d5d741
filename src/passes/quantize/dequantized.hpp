#pragma once

#include <optional>
#include <vector>

#include "graph/editor.hpp"

// Finds the values that are constant integers of up to 8 bits, scaled and rearranged, without
// computing them. Each constant is followed through the nodes as a step for each axis. For int4
// weights of [64, 10] with scales of [2, 10], in blocks of 32 along axis 0:
//
//                     shape       numbers           scales
//     Dequantize      [64, 10]    10 i + j          10 (i / 32) + j
//     Transpose       [10, 64]    i + 10 j          i + 10 (j / 32)

namespace junco::passes {

/// Index `i` along an axis moves `(i / block) * stride` elements.
struct AxisStep {
  std::int64_t stride = 0;
  std::int64_t block = 1;
};

/// A constant whose elements are spread over a shape.
struct Spread {
  Tensor elements;  ///< converts to false for one that is left out
  std::vector<AxisStep> steps;
};

/// `(numbers - zero_points) * scales + offsets`, or `levels[numbers] * scales + offsets`.
struct Dequantized {
  Shape shape;
  Spread numbers;
  Spread zero_points = {};
  Spread scales = {};
  Spread offsets = {};
  Tensor levels = {};

  bool is_plain() const;
  void transpose(const std::vector<int>& order);
  /// False if a block would no longer lie along one axis; it is then of no use.
  bool reshape(const Shape& to);
};

/// Empty unless the value is such a one, with int8 or uint8 numbers. Numbers that have their scales
/// in their type count as plain.
std::optional<Dequantized> find_dequantized(ir::Editor& editor, ir::ValueId id);

}  // namespace junco::passes
