#include "core/check.hpp"
#include "ops/rules.hpp"

namespace junco::ops::rules {

template <>
Types infer(const Accumulate&, Operands) {
  fail<Unsupported>("PENDING");
}

template <>
void reference(const Accumulate&, Tensors, Tensors) {}

}  // namespace junco::ops::rules
