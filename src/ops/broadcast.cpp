#include "ops/rules.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/moved.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops::rules {

template <>
Types infer(const Broadcast& op, Operands in) {
  check_operands(in, {"input"}, {"shape"});
  const TensorType& x = *in[0].type;
  const std::optional<Ints> extents = list_argument(op.shape, in, 1);
  for (const std::int64_t extent : extents.value_or(Ints{})) {
    check(extent >= 0, "an extent must be at least 0, not {}", extent);
  }
  const Shape shape =
      broadcast(x.shape, extents ? Shape(*extents) : unknown_shape(list_length(op.shape, in, 1)));

  std::optional<int> scale_axis;
  if (const std::optional<int> from = x.quantization.axis(); from && shape.has_rank()) {
    const int to = *from + shape.rank() - x.shape.rank();
    if (shape[to] == std::ssize(x.quantization.scales())) scale_axis = to;
  }
  return {moved_type(x, shape, scale_axis)};
}

template <>
void reference(const Broadcast&, Tensors in, Tensors out) {
  const Shape& from = in[0].shape();
  const Tensor& y = out[0];
  const Strides dense = strides_of(from);
  Strides strides{};
  for (int axis = 0; axis < from.rank(); ++axis) {
    if (from[axis] != 1) strides[axis + y.shape().rank() - from.rank()] = dense[axis];
  }
  copy_strided(y.shape(), size_of(y.dtype()), in[0].data(), strides, y.mutable_data(),
               strides_of(y.shape()));
}

}  // namespace junco::ops::rules
