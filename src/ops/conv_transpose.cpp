#include "core/check.hpp"
#include "ops/rules.hpp"

namespace junco::ops::rules {

template <>
Types infer(const ConvTranspose&, Operands) {
  fail<Unsupported>("PENDING");
}

template <>
void reference(const ConvTranspose&, Tensors, Tensors) {}

}  // namespace junco::ops::rules
