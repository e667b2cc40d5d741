#include "core/check.hpp"
#include "ops/rules.hpp"

namespace junco::ops::rules {

template <>
Types infer(const Dft&, Operands) {
  fail<Unsupported>("PENDING");
}

template <>
void reference(const Dft&, Tensors, Tensors) {}

}  // namespace junco::ops::rules
