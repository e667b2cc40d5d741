#include "core/check.hpp"
#include "ops/rules.hpp"

namespace junco::ops::rules {

template <>
Types infer(const Select&, Operands) {
  fail<Unsupported>("PENDING");
}

template <>
void reference(const Select&, Tensors, Tensors) {}

}  // namespace junco::ops::rules
