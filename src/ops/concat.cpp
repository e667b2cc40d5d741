#include "ops/rules.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/moved.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops::rules {

template <>
Types infer(const Concat& op, Operands in) {
  check(!in.empty(), "takes at least 1 operand, and was given 0");
  int rank = -1;
  for (std::size_t i = 0; i < in.size(); ++i) {
    check(has(in, i), "operand {} is missing", i);
    check(in[i].type->encoding() == in[0].type->encoding(),
          "operand {} must be {} like the first, not {}", i, in[0].type->encoding(),
          in[i].type->encoding());
    if (rank < 0) rank = in[i].type->shape.rank();
  }
  const TensorType& first = *in[0].type;
  if (rank < 0) return {moved_type(first, first.shape)};

  const int joined = resolve_axis(op.axis, rank);
  // An operand with nothing along the axis may have any other extents, as an empty cache often
  // does.
  const auto part_at = [&](std::size_t i) { return assume_rank(in[i].type->shape, rank); };
  const auto is_empty = [&](const Shape& part) { return part.rank() == rank && part[joined] == 0; };
  Shape shape = part_at(0);
  for (std::size_t i = 1; i < in.size(); ++i) {
    const Shape part = part_at(i);
    if (is_empty(part)) continue;
    if (is_empty(shape) && part.rank() == rank) {
      shape = part;
      continue;
    }
    Shape expected = shape;
    expected[joined] = Shape::unknown;
    check(are_compatible(part, expected), "operand {} must have shape {}, not {}", i, expected,
          part);
    for (int axis = 0; axis < rank; ++axis) {
      shape[axis] =
          axis == joined ? add_extents(shape[axis], part[axis]) : merge(shape[axis], part[axis]);
    }
  }
  const std::optional<int> scale_axis = first.quantization.axis();
  return {moved_type(first, shape, scale_axis == joined ? std::nullopt : scale_axis)};
}

template <>
void reference(const Concat& op, Tensors in, Tensors out) {
  const int joined = resolve_axis(op.axis, out[0].shape().rank());
  Index corner{};
  for (const Tensor& part : in) {
    copy_into(part, out[0], corner);
    corner[joined] += part.shape()[joined];
  }
}

}  // namespace junco::ops::rules
