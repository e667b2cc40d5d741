#pragma once

#include <memory>

#include "armnn/Exceptions.hpp"
#include "armnn/utility/Assert.hpp"

namespace armnn {

template <class DerivedPointer, class Base>
DerivedPointer PolymorphicDowncast(Base* pointer) {
  return static_cast<DerivedPointer>(pointer);
}

template <class Derived, class Base>
Derived* PolymorphicPointerDowncast(Base* pointer) {
  return static_cast<Derived*>(pointer);
}

template <class Derived, class Base>
std::shared_ptr<Derived> PolymorphicPointerDowncast(const std::shared_ptr<Base>& pointer) {
  return std::static_pointer_cast<Derived>(pointer);
}

}  // namespace armnn
