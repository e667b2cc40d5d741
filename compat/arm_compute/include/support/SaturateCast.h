#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "arm_compute/core/utils/misc/Utility.h"
#include "support/Rounding.h"

namespace arm_compute {
namespace utils {
namespace cast {

/// Converts as `static_cast` does, but a number beyond an integer type's range becomes its nearest
/// bound, and a NaN becomes 0.
template <class To, class From>
To saturate_static_cast(From number) {
  using Limits = std::numeric_limits<To>;
  if (!Limits::is_integer) return static_cast<To>(number);
  if (std::is_integral<From>::value) {
    if (number > 0 && static_cast<uint64_t>(number) > static_cast<uint64_t>(Limits::max())) {
      return Limits::max();
    }
  } else {
    if (std::isnan(static_cast<double>(number))) return To();
    if (static_cast<double>(number) >= static_cast<double>(Limits::max())) return Limits::max();
  }
  const bool is_below = static_cast<double>(number) < static_cast<double>(Limits::lowest());
  return is_below ? Limits::lowest() : static_cast<To>(number);
}

/// The same, but a fraction becomes the nearest integer, and a half goes away from zero.
template <class To, class From>
To saturate_cast(From number) {
  const bool rounds = std::is_integral<To>::value && !std::is_integral<From>::value;
  return saturate_static_cast<To>(rounds ? rounding::round_half_away_from_zero(number) : number);
}

}  // namespace cast
}  // namespace utils
}  // namespace arm_compute
