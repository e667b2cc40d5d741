#include "core/check.hpp"
#include "ops/rules.hpp"

namespace junco::ops::rules {

template <>
Types infer(const NonMaxSuppression&, Operands) {
  fail<Unsupported>("PENDING");
}

template <>
std::vector<Tensor> evaluate(const NonMaxSuppression&, Tensors) {
  return {};
}

}  // namespace junco::ops::rules
