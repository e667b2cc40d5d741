#pragma once

#include <cstdint>

#include "junco/op.hpp"
#include "ops/indexing.hpp"
#include "ops/operand.hpp"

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

}  // namespace junco::ops
