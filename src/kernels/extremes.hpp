#pragma once

#include <cstddef>
#include <cstdint>

namespace junco::kernels {

/// Finds the minimum and the maximum of one or more floats. Both are NaN if any element is. Variant
/// "both", dtype f32.
struct ExtremesArgs {
  static constexpr const char* family = "extremes";
  const std::byte* input;
  std::int64_t count;
  float* minimum;
  float* maximum;
};

}  // namespace junco::kernels
