#pragma once

#include <cstdint>
#include <vector>

#include "junco/op.hpp"

namespace junco::ops {

/// A sliding window along one spatial axis. Tap `k` of output `i` reads the input at
/// `i * stride + k * dilation - pad_before`, which is padding when outside `[0, input)`.
struct WindowAxis {
  std::int64_t input = 1;
  std::int64_t output = 1;
  std::int64_t size = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t pad_before = 0;
  std::int64_t pad_after = 0;
};

/// One entry for each spatial axis, outermost first.
using Window = std::vector<WindowAxis>;

/// Validates the fields and resolves the padding. The shapes have a rank; where an extent is
/// unknown, so is the output's.
Window window_of(const Conv& conv, const Shape& input, const Shape& weights);
Window window_of(const Pool& pool, const Shape& input);

}  // namespace junco::ops
