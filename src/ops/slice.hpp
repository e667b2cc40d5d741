#pragma once

#include <cstdint>
#include <vector>

#include "junco/op.hpp"
#include "ops/operand.hpp"

namespace junco::ops {

/// The indices `start + i * stride`, for `i` below `extent`, along one axis of the input. With an
/// extent below 2 the stride is 1, and with an extent of 0 the start is 0.
struct SliceAxis {
  std::int64_t start;
  std::int64_t stride;
  std::int64_t extent;
};

/// The one plain slice that both operators come down to: an entry for each axis of the input.
using Region = std::vector<SliceAxis>;

/// For operands that `infer` accepts, with a static shape and known bounds.
Region region_of(const Slice& slice, Operands in);
Region region_of(const StridedSlice& slice, Operands in);

}  // namespace junco::ops
