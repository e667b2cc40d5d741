#include <algorithm>
#include <numeric>

#include "cases/choices.hpp"

namespace junco::test {
namespace {

constexpr double function_tolerance = 1e-6;

/// Elements of every size, for the operators that only move them.
Encoding pick_any_encoding(Random& random) {
  if (one_in(random, 2)) return pick_floats_or_bytes(random);
  return {pick(random, {DType::boolean, DType::f16, DType::i32, DType::i64})};
}

}  // namespace

Case reduce_case(Random& random, Size size) {
  const Shape shape = pick_shape(random, size, 0, false);
  const Encoding encoding = pick_floats_or_bytes(random);
  Reduce reduce{.kind = static_cast<ReduceKind>(pick(random, 0, 3)),
                .keep_axes = one_in(random, 2)};
  std::int64_t terms = 1;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (one_in(random, 2)) continue;
    reduce.axes.push_back(axis);
    terms *= shape[axis];
  }
  const bool is_sum = reduce.kind == ReduceKind::sum;
  reduce.output = pick_like(random, encoding, is_sum ? 0.03F * static_cast<float>(terms) : 0.03F);
  if (is_sum || reduce.kind == ReduceKind::mean) {
    return case_of(reduce, {pick_tensor(random, encoding, shape)},
                   sum_tolerance(is_sum ? terms : 1));
  }
  return case_of(reduce, {pick_wild_tensor(random, encoding, shape, 1)});
}

Case long_mean_case(Random& random, Size size) {
  const std::int64_t terms = size == Size::small ? pick(random, 1023, 2050) : 100000;
  const Tensor x({DType::f32, {3, terms, pick(random, 1, size == Size::small ? 70 : 3)}});
  std::ranges::fill(x.mutable_values<float>(), 0.9F);
  return case_of(Reduce{.kind = ReduceKind::mean, .axes = {1}}, {x}, 2e-5);
}

Case softmax_case(Random& random, Size size) {
  const Encoding encoding = pick_floats_or_bytes(random);
  const Shape shape = pick_shape(random, size, 1);
  const Softmax softmax{encoding.quantization ? -1 : pick(random, 0, shape.rank() - 1),
                        pick(random, {1.0F, 0.3F, 4.0F}), pick_like(random, encoding, 1.0F / 512),
                        !encoding.quantization && one_in(random, 3)};
  return case_of(softmax, {pick_wild_tensor(random, encoding, shape, 5)}, function_tolerance);
}

Case short_softmax_case(Random& random, Size size) {
  const Encoding encoding = pick_floats_or_bytes(random);
  const Shape shape = {size == Size::small ? pick(random, 1, 300) : 20000,
                       one_in(random, 4) ? 2 : pick(random, 1, 17)};
  const Softmax softmax{-1, pick(random, {1.0F, 0.3F}), pick_like(random, encoding, 1.0F / 256),
                        !encoding.quantization && one_in(random, 3)};
  return case_of(softmax, {pick_wild_tensor(random, encoding, shape, 5)}, function_tolerance);
}

Case resize_case(Random& random, Size size) {
  const bool is_linear = one_in(random, 2);
  const Shape shape = pick_shape(random, size, 2, false);
  const auto y = static_cast<int>(pick(random, 0, shape.rank() - 2));
  const Resize resize{{y, y + 1},
                      {pick(random, 1, 2 * shape[y] + 1), pick(random, 1, 2 * shape[y + 1] + 1)},
                      is_linear ? Interpolation::linear : Interpolation::nearest,
                      static_cast<Coordinates>(pick(random, 0, 2)),
                      static_cast<Nearest>(pick(random, 0, 3))};
  const Encoding encoding = is_linear ? pick_floats_or_bytes(random) : pick_any_encoding(random);
  return case_of(resize, {pick_wild_tensor(random, encoding, shape, 1)});
}

Case transpose_case(Random& random, Size size) {
  const Shape shape = pick_shape(random, size);
  Ints order(shape.rank());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  return case_of(Transpose{order}, {pick_tensor(random, pick_any_encoding(random), shape)});
}

Case concat_case(Random& random, Size size) {
  const Encoding encoding = pick_any_encoding(random);
  Shape shape = pick_shape(random, size, 1);
  const auto axis = static_cast<int>(pick(random, 0, shape.rank() - 1));
  std::vector<Tensor> parts(pick(random, 1, 4));
  for (Tensor& part : parts) {
    part = pick_tensor(random, encoding, shape);
    shape[axis] = pick(random, 0, shape[axis] + 2);
  }
  return case_of(Concat{axis}, parts);
}

Case pad_case(Random& random, Size size) {
  const Encoding encoding = pick_any_encoding(random);
  const Shape shape = pick_shape(random, size);
  Pad pad{Ints(2 * shape.rank())};
  for (std::int64_t& amount : pad.pads) amount = pick(random, {0, 0, 1, 2});
  Case test;
  std::vector<ir::ValueId> operands = {test.input(pick_tensor(random, encoding, shape))};
  if (one_in(random, 2)) {
    operands.push_back(ir::no_value);
    operands.push_back(test.input(pick_tensor(random, encoding, {})));
  }
  test.output(test.add(pad, operands));
  return test;
}

}  // namespace junco::test
