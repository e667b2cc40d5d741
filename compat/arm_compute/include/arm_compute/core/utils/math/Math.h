#pragma once

#include "arm_compute/core/Error.h"

// For a `number` that is not negative, and a positive `step`.

namespace arm_compute {

template <class Number, class Step>
constexpr auto DIV_CEIL(Number number, Step step) {
  return (number + step - 1) / step;
}

template <class Number, class Step>
constexpr auto ceil_to_multiple(Number number, Step step) {
  return DIV_CEIL(number, step) * step;
}

template <class Number, class Step>
constexpr auto floor_to_multiple(Number number, Step step) {
  return number - number % step;
}

}  // namespace arm_compute
