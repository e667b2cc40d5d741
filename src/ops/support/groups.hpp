#pragma once

#include <cstdint>
#include <functional>

#include "junco/op.hpp"
#include "junco/tensor.hpp"

// What Pool and Reduce share: each row of the result sums up a group of the input's rows.

namespace junco::ops {

struct Group {
  Ints rows;
  /// What a mean divides by.
  std::int64_t count;
};

/// Reduces `group_of(row)` for each row of `y`. The rows of both tensors have `width` elements.
void reduce_groups(ReduceKind kind, const Tensor& x, const Tensor& y, std::int64_t width,
                   const std::function<Group(std::int64_t)>& group_of);

}  // namespace junco::ops
