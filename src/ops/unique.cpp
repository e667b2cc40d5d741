#include "core/check.hpp"
#include "ops/rules.hpp"

namespace junco::ops::rules {

template <>
Types infer(const Unique&, Operands) {
  fail<Unsupported>("PENDING");
}

template <>
std::vector<Tensor> evaluate(const Unique&, Tensors) {
  return {};
}

}  // namespace junco::ops::rules
