#include "core/check.hpp"
#include "ops/rules.hpp"

namespace junco::ops::rules {

template <>
Types infer(const TopK&, Operands) {
  fail<Unsupported>("PENDING");
}

template <>
void reference(const TopK&, Tensors, Tensors) {}

}  // namespace junco::ops::rules
