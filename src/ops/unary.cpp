#include "ops/rules.hpp"
#include "ops/support/activation.hpp"
#include "ops/support/checks.hpp"

namespace junco::ops::rules {

template <>
Types infer(const Unary& op, Operands in) {
  check_operands(in, {"input"});
  const TensorType& x = *in[0].type;
  check_computable("input", x.encoding(), {numbers_of(x.encoding())});
  check_function(function_of(op), x.encoding());
  return {with_shape(result_encoding(x.encoding(), op.output), x.shape)};
}

template <>
void reference(const Unary& op, Tensors in, Tensors out) {
  apply_function(function_of(op), in[0], out[0]);
}

}  // namespace junco::ops::rules
