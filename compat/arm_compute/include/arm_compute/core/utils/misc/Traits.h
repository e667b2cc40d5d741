#pragma once

#include <type_traits>

#include "arm_compute/core/Types.h"

namespace arm_compute {
namespace utils {
namespace traits {

template <class T>
struct is_floating_point : std::is_floating_point<T> {};
template <>
struct is_floating_point<half> : std::true_type {};

}  // namespace traits
}  // namespace utils
}  // namespace arm_compute
