#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "core/half.hpp"

namespace junco::ops {

template <class T>
constexpr bool is_half = std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16>;

/// A double that rounds to a narrower float as `value` itself would: bits that do not fit are
/// gathered into the last one that does.
template <class T>
double widen_for_rounding(T value) {
  if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
    constexpr T lost = 0x7ff;
    const auto wide = static_cast<double>(value);
    if (std::abs(wide) < 0x1p53 || (value & lost) == 0) return wide;
    return static_cast<double>((value & ~lost) | (lost + 1));
  } else {
    return static_cast<double>(value);
  }
}

/// Rounds towards zero and saturates. NaN gives 0.
template <class Integer>
Integer truncate(double value) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(value)) return 0;
  if (value <= static_cast<double>(Limits::min())) return Limits::min();
  if (value >= static_cast<double>(Limits::max())) return Limits::max();
  return static_cast<Integer>(value);
}

/// One element as another type, by the rules of Cast.
template <class To, class From>
To convert(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (is_half<From>) {
    return convert<To>(to_float(value));
  } else if constexpr (std::is_same_v<To, Float16>) {
    return to_float16(widen_for_rounding(value));
  } else if constexpr (std::is_same_v<To, BFloat16>) {
    return to_bfloat16(widen_for_rounding(value));
  } else if constexpr (std::is_same_v<To, bool>) {
    return value != 0;
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    return truncate<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace junco::ops
