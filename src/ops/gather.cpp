#include "core/check.hpp"
#include "ops/rules.hpp"

namespace junco::ops::rules {

template <>
Types infer(const Gather&, Operands) {
  fail<Unsupported>("PENDING");
}

template <>
void reference(const Gather&, Tensors, Tensors) {}

template <>
Types infer(const GatherNd&, Operands) {
  fail<Unsupported>("PENDING");
}

template <>
void reference(const GatherNd&, Tensors, Tensors) {}

template <>
Types infer(const GatherElements&, Operands) {
  fail<Unsupported>("PENDING");
}

template <>
void reference(const GatherElements&, Tensors, Tensors) {}

}  // namespace junco::ops::rules
