#include "core/check.hpp"
#include "ops/rules.hpp"

namespace junco::ops::rules {

template <>
Types infer(const Determinant&, Operands) {
  fail<Unsupported>("PENDING");
}

template <>
void reference(const Determinant&, Tensors, Tensors) {}

}  // namespace junco::ops::rules
