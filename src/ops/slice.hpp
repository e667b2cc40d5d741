#pragma once

#include <cstdint>

#include "junco/op.hpp"
#include "ops/operand.hpp"
#include "ops/support/indexing.hpp"

namespace junco::ops {

/// What both slicing operators come down to: the input's elements at `first + index . strides`,
/// for each index of `extents`, which has the input's rank. Offsets count elements.
struct Region {
  std::int64_t first;
  Shape extents;
  Strides strides;
};

/// For operands that `infer` accepts, with known bounds and a static result that has elements.
Region region_of(const Slice& slice, Operands in);
Region region_of(const StridedSlice& slice, Operands in);

/// What a slice takes from one axis of its input, before its bounds are clamped.
struct AxisBounds {
  bool is_index;  ///< it takes the one element at `begin`, and drops the axis
  std::int64_t begin;
  std::int64_t end;
  std::int64_t stride;
  // Where in their operands the bounds come from; -1 for one that the operator implies.
  int begin_entry;
  int end_entry;
  int result_axis;
};

/// One for each axis of the input, for either operator with operands that `infer` accepts.
std::vector<AxisBounds> bounds_by_axis(const Op& slice, Operands in);

}  // namespace junco::ops
