#include "ops/rules.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/elements.hpp"

namespace junco::ops::rules {

template <>
Types infer(const ShapeOf& op, Operands in) {
  check_operands(in, {"input"});
  check(op.index_type == DType::i32 || op.index_type == DType::i64,
        "index_type must be int32 or int64, not {}", op.index_type);
  const Shape& x = in[0].type->shape;
  for (const std::int64_t extent : x) {
    check(extent <= range_of(op.index_type).max, "extent {} does not fit {}", extent,
          op.index_type);
  }
  return {{op.index_type, {x.has_rank() ? x.rank() : Shape::unknown}}};
}

template <>
void reference(const ShapeOf&, Tensors in, Tensors out) {
  store(Ints(in[0].shape().begin(), in[0].shape().end()), out[0]);
}

}  // namespace junco::ops::rules
