#include "ops/rules.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/groups.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops::rules {
namespace {

Shape shape_for_unknown_axes(const Reduce& op, Operands in) {
  Shape shape = in[0].type->shape;
  if (!op.keep_axes) {
    // A longer list may name an axis twice.
    return list_length(op.axes, in, 1) == 1 ? unknown_shape(shape.rank() - 1) : Shape::unranked();
  }
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] != 1) shape[axis] = Shape::unknown;
  }
  return shape;
}

Shape reduced_shape(const Reduce& op, Operands in) {
  const Shape& x = in[0].type->shape;
  if (!list_argument(op.axes, in, 1)) return shape_for_unknown_axes(op, in);
  if (!x.has_rank()) return x;
  const std::vector<bool> is_reduced = reduced_axes(op, in);
  Shape shape;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (!is_reduced[axis] || op.keep_axes) shape.push_back(is_reduced[axis] ? 1 : x[axis]);
  }
  return shape;
}

}  // namespace

template <>
Types infer(const Reduce& op, Operands in) {
  check_operands(in, {"input"}, {"axes"});
  const Encoding input = in[0].type->encoding();
  if (input.dtype != DType::boolean || (op.kind != ReduceKind::min && op.kind != ReduceKind::max)) {
    check_computable("input", input, {Numbers::floats, Numbers::integers, Numbers::quantized});
  }
  return {with_shape(result_encoding(input, op.output), reduced_shape(op, in))};
}

template <>
void reference(const Reduce& op, Tensors in, Tensors out) {
  const Shape& x = in[0].shape();
  const std::vector<bool> is_reduced = reduced_axes(op, operands_of(in));
  Shape kept = x;
  Shape reduced = x;
  for (int axis = 0; axis < x.rank(); ++axis) (is_reduced[axis] ? kept : reduced)[axis] = 1;

  const Ints starts = offsets_of(kept, strides_of(x));
  const Ints members = offsets_of(reduced, strides_of(x));
  reduce_groups(op.kind, in[0], out[0], 1, [&](std::int64_t i) {
    Group group{members, std::ssize(members)};
    for (std::int64_t& offset : group.rows) offset += starts[i];
    return group;
  });
}

}  // namespace junco::ops::rules
