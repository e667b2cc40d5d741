#include "ops/rules.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/moved.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops::rules {

template <>
Types infer(const Transpose& op, Operands in) {
  check_operands(in, {"input"}, {"order"});
  const TensorType& x = *in[0].type;
  const bool is_order_known = list_argument(op.order, in, 1).has_value();
  const std::int64_t count = list_length(op.order, in, 1);
  const Shape from = count > 0 ? assume_rank(x.shape, count) : x.shape;
  check(count <= 0 || count == from.rank(), "order has {} entries, input has rank {}", count,
        from.rank());
  if (!is_order_known || !from.has_rank()) return {moved_type(x, unknown_shape(from.rank()))};

  Shape shape;
  std::optional<int> scale_axis;
  for (const int axis : transposed_axes(op, in)) {
    if (axis == x.quantization.axis()) scale_axis = shape.rank();
    shape.push_back(from[axis]);
  }
  return {moved_type(x, shape, scale_axis)};
}

template <>
void reference(const Transpose& op, Tensors in, Tensors out) {
  const std::vector<int> order = transposed_axes(op, operands_of(in));
  const Strides dense = strides_of(in[0].shape());
  Strides strides{};
  for (std::size_t axis = 0; axis < order.size(); ++axis) strides[axis] = dense[order[axis]];
  const Tensor& y = out[0];
  copy_strided(y.shape(), size_of(y.dtype()), in[0].data(), strides, y.mutable_data(),
               strides_of(y.shape()));
}

}  // namespace junco::ops::rules
