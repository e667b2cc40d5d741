#pragma once

#include <memory>
#include <typeinfo>

#include "arm_compute/core/Error.h"

namespace arm_compute {
namespace utils {
namespace cast {

/// `Target` is a pointer type. Throws std::bad_cast unless `object` is of that class.
template <class Target, class Source>
Target polymorphic_cast(Source* object) {
  auto target = dynamic_cast<Target>(object);
  if (target == nullptr) throw std::bad_cast();
  return target;
}

/// The same, but null stays null.
template <class Target, class Source>
Target polymorphic_downcast(Source* object) {
  return object == nullptr ? nullptr : polymorphic_cast<Target>(object);
}

}  // namespace cast
}  // namespace utils
}  // namespace arm_compute
