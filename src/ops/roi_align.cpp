#include "core/check.hpp"
#include "ops/rules.hpp"

namespace junco::ops::rules {

template <>
Types infer(const RoiAlign&, Operands) {
  fail<Unsupported>("PENDING");
}

template <>
void reference(const RoiAlign&, Tensors, Tensors) {}

}  // namespace junco::ops::rules
