#include <algorithm>

#include "cases/choices.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/shapes.hpp"

namespace junco::test {
namespace {

Encoding pick_table_encoding(Random& random) {
  using enum DType;
  if (one_in(random, 4)) return pick_bytes(random);
  return {pick(random, {f32, f32, f16, bf16, f64, i8, u8, i16, u16, i32, u32, i64, u64, boolean})};
}

int pick_axis(Random& random, int first, int last) {
  return static_cast<int>(pick(random, first, last));
}

/// Each index is within the next of `extents`, in turn.
Tensor pick_indices(Random& random, const Shape& shape, const Shape& extents,
                    bool may_be_negative) {
  Tensor indices(TensorType{pick(random, {DType::i32, DType::i64}), shape});
  ops::generate(indices, [&](std::int64_t i) {
    const std::int64_t extent = extents[static_cast<int>(i % extents.rank())];
    return pick(random, may_be_negative ? -extent : 0, extent - 1);
  });
  return indices;
}

Case gather_slices(Random& random, const Tensor& x, bool from_end) {
  const int axis = pick_axis(random, 0, x.shape().rank() - 1);
  const int batch_axes = one_in(random, 2) ? 0 : pick_axis(random, 0, axis);
  Shape shape = ops::extents_between(x.shape(), 0, batch_axes);
  if (!one_in(random, 5)) shape.push_back(pick(random, 1, x.shape()[axis] + 2));
  if (one_in(random, 3)) shape.push_back(pick(random, 0, 2));
  return case_of(Gather{axis, batch_axes, from_end},
                 {x, pick_indices(random, shape, {x.shape()[axis]}, from_end)});
}

Case gather_nd(Random& random, const Tensor& x, bool from_end) {
  const int first = pick_axis(random, 0, x.shape().rank() - 1);
  const int end = pick_axis(random, first, x.shape().rank());
  const Shape extents = ops::extents_between(x.shape(), first, end);
  Shape shape = ops::extents_between(x.shape(), 0, first);
  if (!one_in(random, 5)) shape.push_back(pick(random, 1, extents.elements() + 2));
  shape.push_back(extents.rank());
  return case_of(GatherNd{first, from_end}, {x, pick_indices(random, shape, extents, from_end)});
}

Case gather_elements(Random& random, const Tensor& x, bool from_end) {
  const int picked = pick_axis(random, 0, x.shape().rank() - 1);
  Shape shape = x.shape();
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (one_in(random, 3)) shape[axis] = pick(random, 1, shape[axis] + (axis == picked ? 2 : 0));
  }
  return case_of(GatherElements{picked, from_end},
                 {x, pick_indices(random, shape, {x.shape()[picked]}, from_end)});
}

}  // namespace

Case gather_case(Random& random, Size size) {
  const Encoding encoding = pick_table_encoding(random);
  const Tensor x = pick_tensor(random, encoding, pick_shape(random, size, 1, false));
  const bool from_end = one_in(random, 2);
  return pick(random, {gather_slices, gather_nd, gather_elements})(random, x, from_end);
}

Case border_case(Random& random, Size size) {
  using enum Border;
  const Encoding encoding = pick_table_encoding(random);
  const Shape shape = pick_shape(random, size, 0, false);
  Pad pad{Ints(2 * shape.rank()), pick(random, {edge, reflect, symmetric, wrap})};
  const std::int64_t most = size == Size::small && shape.elements() < 50 ? 9 : 3;
  for (std::int64_t& amount : pad.pads) amount = one_in(random, 4) ? 0 : pick(random, 1, most);
  return case_of(pad, {pick_tensor(random, encoding, shape)});
}

Case broadcast_case(Random& random, Size size) {
  const Encoding encoding = pick_table_encoding(random);
  Shape to = pick_shape(random, size);
  if (one_in(random, 3)) to.push_back(pick(random, 2, 5));
  Shape from = ops::extents_between(to, pick_axis(random, 0, to.rank() / 2), to.rank());
  for (int axis = 0; axis < from.rank(); ++axis) {
    if (one_in(random, 2)) from[axis] = 1;
  }
  return case_of(Broadcast{{to.begin(), to.end()}}, {pick_tensor(random, encoding, from)});
}

Case top_k_case(Random& random, Size size) {
  const Encoding encoding = pick_table_encoding(random);
  Shape shape = pick_shape(random, size, 1);
  int axis = pick_axis(random, 0, shape.rank() - 1);
  if (one_in(random, 3)) {  // lines that are narrowed several times
    shape = {size == Size::large ? 40 : 2, pick(random, 200, 2000)};
    axis = 1;
  }
  const std::int64_t most =
      one_in(random, 2) ? shape[axis] : std::min<std::int64_t>(shape[axis], 5);
  Case test;
  const ir::ValueId x = test.input(pick_wild_tensor(random, encoding, shape, 1));
  test.add(TopK{pick(random, 0, most), axis, one_in(random, 2)}, {x});
  for (const ir::ValueId result : test.graph.nodes.back().outputs) test.output(result);
  return test;
}

}  // namespace junco::test
