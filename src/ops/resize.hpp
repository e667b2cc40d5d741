#pragma once

#include <cstdint>
#include <vector>

#include "junco/op.hpp"

namespace junco::ops {

/// One output position along an axis: `x[low] + (x[high] - x[low]) * fraction`, in float32 with no
/// fused multiply-add. Nearest interpolation has `high == low`, and copies.
struct Sample {
  std::int64_t low;
  std::int64_t high;
  float fraction;
};

std::vector<Sample> samples_of(const Resize& resize, std::int64_t input, std::int64_t output);

}  // namespace junco::ops
