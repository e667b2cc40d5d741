#include "core/check.hpp"
#include "ops/rules.hpp"

namespace junco::ops::rules {

template <>
Types infer(const Range&, Operands) {
  fail<Unsupported>("PENDING");
}

template <>
void reference(const Range&, Tensors, Tensors) {}

}  // namespace junco::ops::rules
