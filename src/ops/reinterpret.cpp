#include "ops/rules.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/elements.hpp"

namespace junco::ops::rules {

template <>
Types infer(const Reinterpret& op, Operands in) {
  check_operands(in, {"input"});
  const DType from = in[0].type->dtype;
  check(size_of(from) == size_of(op.to.dtype), "{} and {} differ in size", from, op.to.dtype);
  check(op.to.dtype != DType::boolean || from == DType::boolean, "not every {} is a bool", from);
  return {with_shape(op.to, in[0].type->shape)};
}

template <>
void reference(const Reinterpret&, Tensors in, Tensors out) {
  copy_bytes(in[0], out[0]);
}

}  // namespace junco::ops::rules
