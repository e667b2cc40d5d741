#include "core/check.hpp"
#include "ops/rules.hpp"

namespace junco::ops::rules {

template <>
Types infer(const Normalize&, Operands) {
  fail<Unsupported>("PENDING");
}

template <>
void reference(const Normalize&, Tensors, Tensors) {}

}  // namespace junco::ops::rules
