#pragma once

#include <cassert>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <limits>
#include <memory>
#include <sstream>
#include <string>
#include <type_traits>

#include "support/Bfloat16.h"
#include "support/Half.h"

// The standard library's own, under the names that Compute Library has for toolchains without them.

namespace arm_compute {
namespace support {
namespace cpp11 {

// NOLINTBEGIN(misc-unused-using-decls)
using std::copysign;
using std::fma;
using std::lround;
using std::nearbyint;
using std::round;
using std::snprintf;
using std::trunc;
// NOLINTEND(misc-unused-using-decls)

template <class T>
T lowest() {
  return std::numeric_limits<T>::lowest();
}
template <>
inline bfloat16 lowest<bfloat16>() {
  return bfloat16::lowest();
}

template <class T>
bool isfinite(T number) {
  return std::isfinite(static_cast<double>(number));
}
template <class T>
bool signbit(T number) {
  return std::signbit(static_cast<double>(number));
}

}  // namespace cpp11
}  // namespace support
}  // namespace arm_compute
