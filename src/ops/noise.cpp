#include "core/check.hpp"
#include "ops/rules.hpp"

namespace junco::ops::rules {

template <>
Types infer(const Noise&, Operands) {
  fail<Unsupported>("PENDING");
}

template <>
void reference(const Noise&, Tensors, Tensors) {}

}  // namespace junco::ops::rules
