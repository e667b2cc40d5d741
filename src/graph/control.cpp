#include "core/check.hpp"
#include "ops/rules.hpp"

namespace junco::ops::rules {

template <>
Types infer(const If&, Operands) {
  fail<Unsupported>("PENDING");
}

template <>
std::vector<Tensor> evaluate(const If&, Tensors) {
  return {};
}

template <>
Types infer(const Loop&, Operands) {
  fail<Unsupported>("PENDING");
}

template <>
std::vector<Tensor> evaluate(const Loop&, Tensors) {
  return {};
}

}  // namespace junco::ops::rules
