#pragma once

#include <cmath>

#include "arm_compute/core/Error.h"
#include "arm_compute/core/utils/misc/Traits.h"
#include "support/AclRequires.h"
#include "support/ToolchainSupport.h"

namespace arm_compute {
namespace utils {
namespace rounding {

enum class RoundingMode {
  TO_ZERO,
  AWAY_FROM_ZERO,
  HALF_TO_ZERO,
  HALF_AWAY_FROM_ZERO,
  HALF_UP,
  HALF_DOWN,
  HALF_EVEN
};

template <class T>
T round(T number, RoundingMode mode) {
  const auto exact = static_cast<double>(number);
  const double inner = std::trunc(exact);
  const double rest = std::abs(exact - inner);
  bool goes_outwards = rest > 0.5;
  switch (mode) {
    case RoundingMode::TO_ZERO: goes_outwards = false; break;
    case RoundingMode::AWAY_FROM_ZERO: goes_outwards = rest > 0; break;
    case RoundingMode::HALF_TO_ZERO: break;
    case RoundingMode::HALF_AWAY_FROM_ZERO: goes_outwards |= rest == 0.5; break;
    case RoundingMode::HALF_UP: goes_outwards |= rest == 0.5 && exact > 0; break;
    case RoundingMode::HALF_DOWN: goes_outwards |= rest == 0.5 && exact < 0; break;
    case RoundingMode::HALF_EVEN: goes_outwards |= rest == 0.5 && std::fmod(inner, 2) != 0; break;
  }
  return static_cast<T>(goes_outwards ? inner + std::copysign(1.0, exact) : inner);
}

#define JUNCO_ACL_ROUNDING(name, mode)                  \
  template <class T>                                    \
  T name(T number) {                                    \
    return rounding::round(number, RoundingMode::mode); \
  }
JUNCO_ACL_ROUNDING(round_to_zero, TO_ZERO)
JUNCO_ACL_ROUNDING(round_away_from_zero, AWAY_FROM_ZERO)
JUNCO_ACL_ROUNDING(round_half_to_zero, HALF_TO_ZERO)
JUNCO_ACL_ROUNDING(round_half_away_from_zero, HALF_AWAY_FROM_ZERO)
JUNCO_ACL_ROUNDING(round_half_up, HALF_UP)
JUNCO_ACL_ROUNDING(round_half_down, HALF_DOWN)
JUNCO_ACL_ROUNDING(round_half_even, HALF_EVEN)
#undef JUNCO_ACL_ROUNDING

}  // namespace rounding
}  // namespace utils
}  // namespace arm_compute
