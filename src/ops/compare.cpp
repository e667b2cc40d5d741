#include "core/check.hpp"
#include "ops/rules.hpp"

namespace junco::ops::rules {

template <>
Types infer(const Compare&, Operands) {
  fail<Unsupported>("PENDING");
}

template <>
void reference(const Compare&, Tensors, Tensors) {}

}  // namespace junco::ops::rules
