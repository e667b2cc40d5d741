#include <algorithm>
#include <numeric>

#include "cases/choices.hpp"

namespace junco::test {
namespace {

Tensor pick_elements(Random& random, const Shape& shape) {
  using enum DType;
  const DType dtype =
      pick(random, {f32, f16, bf16, f64, i8, u8, i16, u16, i32, u32, i64, u64, boolean});
  return pick_tensor(random, one_in(random, 4) ? pick_bytes(random) : Encoding{dtype}, shape);
}

/// Of rank 0 to 8, and often an image with a few channels.
Shape pick_sliced_shape(Random& random, Size size) {
  Shape shape = pick_shape(random, size);
  if (one_in(random, 2)) shape.push_back(pick(random, {2, 3, 3, 4, 5, 21}));
  if (size == Size::large || !one_in(random, 6)) return shape;
  while (shape.rank() < Shape::max_rank) shape.push_back(pick(random, 1, 3));
  return shape;
}

/// Adds a range that most often keeps much of the axis.
template <class T>
void add_range(Random& random, std::int64_t extent, T& op) {
  std::int64_t stride = pick(random, {1, 1, 1, 1, 1, 1, -1, -1, -1, 2, 2, 3, 4, -2, -3, 7});
  if (one_in(random, 50)) stride = pick(random, {INT64_MIN, INT64_MAX});
  const auto bound = [&](bool is_low) {
    if (one_in(random, 30)) return pick(random, -extent - 2, extent + 2);
    const std::int64_t cut = pick(random, 0, extent / 3);
    if (cut == 0 || one_in(random, 2)) return is_low ? INT64_MIN : INT64_MAX;
    return is_low ? cut : -cut;
  };
  op.begin.push_back(bound(stride > 0));
  op.end.push_back(bound(stride < 0));
  op.strides.push_back(stride);
}

/// The lists move from the fields to operands, which are constants or inputs.
template <class T>
Case with_lists_as_operands(Random& random, T op, const Tensor& x) {
  Case test;
  std::vector<ir::ValueId> operands = {test.input(x)};
  for (Ints* field : {&op.begin, &op.end, &op.strides}) {
    const Tensor list = Tensor::of<std::int64_t>({std::ssize(*field)}, *field);
    operands.push_back(one_in(random, 2) ? test.input(list) : test.constant(list));
    field->clear();
  }
  test.output(test.add(op, operands));
  return test;
}

template <class T>
Case sliced(Random& random, const T& op, const Shape& shape) {
  const Tensor x = pick_elements(random, shape);
  return one_in(random, 4) ? with_lists_as_operands(random, op, x) : case_of(op, {x});
}

}  // namespace

Case slice_case(Random& random, Size size) {
  const Shape shape = pick_sliced_shape(random, size);
  Slice op{.axes = Ints(shape.rank())};
  std::iota(op.axes.begin(), op.axes.end(), 0);
  std::ranges::shuffle(op.axes, random);
  std::erase_if(op.axes,
                [&](std::int64_t axis) { return axis < shape.rank() - 1 && one_in(random, 2); });
  for (const std::int64_t axis : op.axes) add_range(random, shape[static_cast<int>(axis)], op);
  return sliced(random, op, shape);
}

Case strided_slice_case(Random& random, Size size) {
  const Shape shape = pick_sliced_shape(random, size);
  StridedSlice op;
  const auto add_item = [&](std::int64_t extent) {
    add_range(random, extent, op);
    return std::int64_t{1} << (op.begin.size() - 1);
  };
  if (shape.rank() < Shape::max_rank && one_in(random, 3)) op.new_axis_mask = add_item(1);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const std::int64_t bit = add_item(shape[axis]);
    if (one_in(random, 4)) op.begin_mask |= bit;
    if (one_in(random, 4)) op.end_mask |= bit;
    if (op.ellipsis_mask == 0 && one_in(random, 3)) {
      op.ellipsis_mask = bit;
      axis += static_cast<int>(pick(random, 0, shape.rank() - 1 - axis));
    } else if (shape[axis] > 0 && one_in(random, 4)) {
      op.shrink_mask |= bit;
      op.begin.back() = pick(random, -shape[axis], shape[axis] - 1);
    }
  }
  return sliced(random, op, shape);
}

Case matrix_transpose_case(Random& random, Size size) {
  Ints extents = {pick(random, 1, 3), pick_channels(random),
                  pick(random, 1, size == Size::large ? 3000 : 150)};
  std::ranges::shuffle(extents, random);
  return case_of(Transpose{one_in(random, 2) ? Ints{0, 2, 1} : Ints{2, 1, 0}},
                 {pick_elements(random, Shape(extents))});
}

}  // namespace junco::test
