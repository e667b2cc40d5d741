#include "core/check.hpp"
#include "ops/rules.hpp"

namespace junco::ops::rules {

template <>
Types infer(const GridSample&, Operands) {
  fail<Unsupported>("PENDING");
}

template <>
void reference(const GridSample&, Tensors, Tensors) {}

}  // namespace junco::ops::rules
