#include "core/check.hpp"
#include "ops/rules.hpp"

namespace junco::ops::rules {

template <>
Types infer(const Recurrent&, Operands) {
  fail<Unsupported>("PENDING");
}

template <>
void reference(const Recurrent&, Tensors, Tensors) {}

}  // namespace junco::ops::rules
