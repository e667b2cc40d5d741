#pragma once

namespace armnn {

template <class DerivedPointer, class Base>
DerivedPointer PolymorphicDowncast(Base* pointer) {
  return static_cast<DerivedPointer>(pointer);
}

}  // namespace armnn
