#include "ops/cast.hpp"

#include "core/dtype.hpp"
#include "ops/rules.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/convert.hpp"

namespace junco::ops {

void cast_elements(DType from, const void* input, DType to, void* output, std::int64_t count) {
  visit_dtype(from, [&]<class From>(From) {
    visit_dtype(to, [&]<class To>(To) {
      for (std::int64_t i = 0; i < count; ++i) {
        static_cast<To*>(output)[i] = convert<To>(static_cast<const From*>(input)[i]);
      }
    });
  });
}

}  // namespace junco::ops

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
  cast_elements(in[0].dtype(), in[0].data(), op.to, out[0].mutable_data(), in[0].elements());
}

}  // namespace junco::ops::rules
