#include <algorithm>

#include "ops/rules.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/moved.hpp"
#include "ops/support/shapes.hpp"

// The operators that change a tensor's shape and keep its bytes.

namespace junco::ops::rules {
namespace {

/// The product of the extents that are known.
std::int64_t known_elements(Shape shape) {
  for (int axis = 0; axis < shape.rank(); ++axis) shape[axis] = merge(shape[axis], 1);
  return shape.has_rank() ? shape.elements() : 1;
}

bool is_multiple(std::int64_t value, std::int64_t factor) {
  return factor == 0 ? value == 0 : value % factor == 0;
}

Shape reshaped(const Shape& x, const Ints& extents) {
  Shape shape(extents);  // where -1 reads as unknown
  const std::string text = list_text(extents);
  const auto free_axes = std::ranges::count(extents, -1);
  check(free_axes <= 1, "shape {} has more than one -1", text);
  const std::int64_t given = known_elements(shape);
  const std::int64_t elements = known_elements(x);
  const bool is_count_known = x.is_static() || elements == 0;

  if (free_axes == 0) {
    check(is_count_known ? given == elements : is_multiple(given, elements),
          "cannot reshape {} to {}", x, text);
    return shape;
  }
  check(given > 0, "the -1 in shape {} could be anything, since another extent is 0", text);
  if (is_count_known) {
    check(is_multiple(elements, given), "cannot reshape {} to {}", x, text);
    shape[static_cast<int>(std::ranges::find(extents, -1) - extents.begin())] = elements / given;
  }
  return shape;
}

/// The axis of `shape` that indexes the same elements as the axis along which `x` has scales.
std::optional<int> surviving_axis(const TensorType& x, const Shape& shape) {
  const std::optional<int> from = x.quantization.axis();
  if (!from || !x.shape.has_rank()) return {};
  const auto are_as_many = [](const Shape& a, const Shape& b) {
    return a.is_static() && a.elements() == b.elements();
  };
  const Shape outer = extents_between(x.shape, 0, *from);
  const Shape inner = extents_between(x.shape, *from + 1, x.shape.rank());
  for (int to = 0; to < shape.rank(); ++to) {
    const bool same_extent = shape[to] == std::ssize(x.quantization.scales());
    const bool same_outer = are_as_many(outer, extents_between(shape, 0, to));
    const bool same_inner = are_as_many(inner, extents_between(shape, to + 1, shape.rank()));
    // The number of elements is kept, so any two imply the third.
    if (same_extent ? same_outer || same_inner : same_outer && same_inner) return to;
  }
  return {};
}

std::vector<int> squeezed_axes(const Shape& x, const Ints& listed) {
  std::vector<int> axes = resolve_distinct_axes(listed, x.rank());
  for (const int axis : axes) {
    check(may_match(x[axis], 1), "axis {} of {} has extent {}, not 1", axis, x, x[axis]);
  }
  for (int axis = 0; listed.empty() && axis < x.rank(); ++axis) {
    if (x[axis] == 1) axes.push_back(axis);
  }
  return axes;
}

}  // namespace

template <>
Types infer(const Reshape& op, Operands in) {
  check_operands(in, {"input"}, {"shape"});
  const TensorType& x = *in[0].type;
  const std::optional<Ints> extents = list_argument(op.shape, in, 1);
  if (!extents) return {moved_type(x, unknown_shape(list_length(op.shape, in, 1)))};
  const Shape shape = reshaped(x.shape, *extents);
  return {moved_type(x, shape, surviving_axis(x, shape))};
}

template <>
Types infer(const Squeeze& op, Operands in) {
  check_operands(in, {"input"}, {"axes"});
  const TensorType& x = *in[0].type;
  const std::optional<Ints> listed = list_argument(op.axes, in, 1);
  const std::int64_t count = list_length(op.axes, in, 1);
  if (!x.shape.has_rank() || !is_known(count) || (count == 0 && !x.shape.is_static())) {
    return {moved_type(x, Shape::unranked())};
  }
  check(count <= x.shape.rank(), "cannot remove {} axes from {}", count, x.shape);
  if (!listed) return {moved_type(x, unknown_shape(x.shape.rank() - count))};

  const std::vector<int> axes = squeezed_axes(x.shape, *listed);
  Shape shape;
  std::optional<int> scale_axis;
  for (int axis = 0; axis < x.shape.rank(); ++axis) {
    if (std::ranges::count(axes, axis) > 0) continue;
    if (axis == x.quantization.axis()) scale_axis = shape.rank();
    shape.push_back(x.shape[axis]);
  }
  return {moved_type(x, shape, scale_axis)};
}

template <>
Types infer(const Unsqueeze& op, Operands in) {
  check_operands(in, {"input"}, {"axes"});
  const TensorType& x = *in[0].type;
  const std::optional<Ints> listed = list_argument(op.axes, in, 1);
  if (!x.shape.has_rank()) return {moved_type(x, x.shape)};
  Shape shape = unknown_shape(add_extents(x.shape.rank(), list_length(op.axes, in, 1)));
  if (!listed) return {moved_type(x, shape)};

  const std::vector<int> axes = resolve_distinct_axes(*listed, shape.rank());
  std::optional<int> scale_axis;
  for (int axis = 0, from = 0; axis < shape.rank(); ++axis) {
    const bool is_new = std::ranges::count(axes, axis) > 0;
    if (!is_new && from == x.quantization.axis()) scale_axis = axis;
    shape[axis] = is_new ? 1 : x.shape[from++];
  }
  return {moved_type(x, shape, scale_axis)};
}

template <>
void reference(const Reshape&, Tensors in, Tensors out) {
  copy_bytes(in[0], out[0]);
}

template <>
void reference(const Squeeze&, Tensors in, Tensors out) {
  copy_bytes(in[0], out[0]);
}

template <>
void reference(const Unsqueeze&, Tensors in, Tensors out) {
  copy_bytes(in[0], out[0]);
}

}  // namespace junco::ops::rules
