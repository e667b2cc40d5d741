#include "core/check.hpp"
#include "ops/rules.hpp"

namespace junco::ops::rules {

template <>
Types infer(const Broadcast&, Operands) {
  fail<Unsupported>("PENDING");
}

template <>
void reference(const Broadcast&, Tensors, Tensors) {}

}  // namespace junco::ops::rules
