#include "core/dtype.hpp"
#include "ops/checks.hpp"
#include "ops/convert.hpp"
#include "ops/rules.hpp"

namespace junco::ops::rules {

template <>
Types infer(const Cast& op, Operands in) {
  check_operands(in, {"input"});
  const TensorType& x = *in[0].type;
  check_numbers("input", x.encoding(), {Numbers::floats, Numbers::integers, Numbers::booleans});
  return {{op.to, x.shape}};
}

// Converts directly, with no wide copy, because every load of float16 weights waits for it.
template <>
void reference(const Cast& op, Tensors in, Tensors out) {
  const std::int64_t count = in[0].elements();
  const void* from = in[0].data();
  void* to = out[0].mutable_data();
  visit_dtype(in[0].dtype(), [&]<class From>(From) {
    visit_dtype(op.to, [&]<class To>(To) {
      for (std::int64_t i = 0; i < count; ++i) {
        static_cast<To*>(to)[i] = convert<To>(static_cast<const From*>(from)[i]);
      }
    });
  });
}

}  // namespace junco::ops::rules
