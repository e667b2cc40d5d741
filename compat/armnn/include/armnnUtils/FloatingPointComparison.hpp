#pragma once

#include <cmath>

namespace armnnUtils {

/// The percentage is of `expected`.
inline bool within_percentage_tolerance(float expected, float actual, float percent = 1) {
  return std::fabs(actual - expected) <= std::fabs(percent / 100 * expected);
}

}  // namespace armnnUtils
