#include <algorithm>
#include <cmath>
#include <numeric>

#include "cases/choices.hpp"

// A family for each line of the contract on speed, in docs/numerics.md. Most allow no error at all.

namespace junco::test {
namespace {

template <class Function>
Tensor filled(const Shape& shape, const Function& next) {
  Tensor tensor({DType::f32, shape});
  std::ranges::generate(tensor.mutable_values<float>(), next);
  return tensor;
}

/// Sums of these do not cancel, so an error that is small beside the terms is so beside the sum.
Tensor positive(Random& random, const Shape& shape) {
  return filled(shape, [&] { return pick_real(random, 0.5F, 1); });
}

Tensor whole(Random& random, const Shape& shape, int low, int high) {
  return filled(shape, [&] { return static_cast<float>(pick(random, low, high)); });
}

ir::ValueId number(Case& test, float value) {
  return test.constant(Tensor::of<float>({}, {value}));
}

/// A convolution, which half of the time is one that Winograd would take.
struct Product {
  Op op;
  Shape input;
  Shape weights;

  std::int64_t depth() const { return weights.elements() / weights[0]; }
};

Product pick_product(Random& random, Size size) {
  const bool is_dense = size == Size::large || one_in(random, 2);
  const Ints filter = is_dense ? pick<Ints>(random, {{3, 3}, {3, 3}, {5, 5}, {3}, {5}, {7}, {11}})
                               : Ints{pick(random, 1, 4), pick(random, 1, 4)};
  const std::int64_t channels = is_dense ? pick(random, {32, 47}) : pick_channels(random);
  const std::int64_t groups = !is_dense && one_in(random, 3) ? channels : 1;
  Shape input = {1};
  Shape weights = {groups > 1 ? channels : pick(random, {32, 40})};
  Conv conv{.groups = groups};
  for (const std::int64_t taps : filter) {
    const std::int64_t side = size == Size::large ? 24 : pick(random, 9, 13);
    input.push_back(filter.size() == 1 ? 12 * side : side);
    weights.push_back(taps);
    conv.strides.push_back(is_dense ? 1 : pick(random, 1, 3));
    conv.dilations.push_back(pick(random, {1, 1, 1, 2}));
    conv.pads_before.push_back(pick(random, 0, taps - 1));
    conv.pads_after.push_back(pick(random, 0, taps - 1));
  }
  input.push_back(channels);
  weights.push_back(channels / groups);
  if (is_dense || one_in(random, 2)) return {conv, input, weights};
  return {ConvTranspose{.strides = conv.strides, .dilations = conv.dilations, .groups = groups},
          input, weights};
}

Shape pick_rows(Random& random, Size size) {
  return {size == Size::large ? 2000 : pick(random, 1, 20), pick(random, {3, 41, 100, 768})};
}

}  // namespace

Case outlier_case(Random& random, Size size) {
  const Product product = pick_product(random, size);
  const Tensor x = pick_tensor(random, {}, product.input);
  const Tensor weights = positive(random, product.weights);
  const std::int64_t channels = product.input[product.input.rank() - 1];
  const float outlier = pick(random, {1e5F, -1e9F, 1e30F, INFINITY, NAN});
  for (std::int64_t left = pick(random, 1, 3); left > 0; --left) {
    const std::int64_t at = pick(random, 0, x.elements() - 1);
    const std::span<float> values = x.mutable_values<float>();
    std::ranges::fill(
        one_in(random, 2) ? values.subspan(at, 1) : values.subspan(at - at % channels, channels),
        outlier);
  }
  Case test{.tolerance = 2 * sum_tolerance(product.depth())};
  test.output(test.add(product.op, {test.input(x), test.constant(weights)}));
  return test;
}

Case zero_window_case(Random& random, Size size) {
  const Product product = pick_product(random, size);
  const std::int64_t channels = product.input[product.input.rank() - 1];
  const std::int64_t width = product.input[product.input.rank() - 2];
  const float level = pick(random, {1.F, 1.F, 1e-25F, 1e25F});
  const Tensor x = positive(random, product.input);
  const std::int64_t edge = pick(random, 0, width);
  for (std::int64_t i = 0; i < x.elements(); ++i) {
    const bool is_silent = i / channels % width >= edge || i < x.elements() / 3;
    x.mutable_values<float>()[i] *= is_silent ? 0 : level;
  }
  const Tensor biases =
      filled({product.weights[0]}, [&] { return level * pick_real(random, -1, 1); });
  Case test;
  const ir::ValueId bias = test.constant(biases);
  const ir::ValueId weights = test.constant(positive(random, product.weights));
  test.output(test.add(Compare{}, {test.add(product.op, {test.input(x), weights, bias}), bias}));
  return test;
}

Case whole_sum_case(Random& random, Size size) {
  const Product product = pick_product(random, size);
  const int most = pick(random, {1, 100});
  const Tensor weights = whole(random, product.weights, -most, most);
  const float unit = pick(random, {1.F, 1.F, 0.0625F});
  for (float& weight : weights.mutable_values<float>()) weight *= unit;
  Case test;
  ir::ValueId y = test.add(
      product.op, {test.input(whole(random, product.input, -100, 100)), test.constant(weights)});
  if (one_in(random, 2)) {
    const auto divisor = static_cast<float>(pick(random, 2, 50));
    y = test.add(Binary{BinaryKind::divide}, {y, number(test, divisor)});
  }
  test.output(y);
  return test;
}

Case whole_mean_case(Random& random, Size size) {
  const std::int64_t axes = size == Size::large ? 2 : pick(random, 1, 3);
  Pool pool{.kind = PoolKind::average, .count_padding = one_in(random, 2)};
  Reduce mean{ReduceKind::mean};
  Shape shape = {pick(random, 1, 2)};
  for (std::int64_t axis = 1; axis <= axes; ++axis) {
    pool.window.push_back(pick(random, 1, axes == 3 ? 5 : 11));
    pool.pads_before.push_back(pick(random, 0, pool.window.back() - 1));
    pool.pads_after.push_back(0);
    shape.push_back(pool.window.back() + (size == Size::large ? 70 : pick(random, 0, 6)));
    if (one_in(random, 2)) mean.axes.push_back(axis);
  }
  shape.push_back(size == Size::large ? 41 : pick_channels(random));
  if (mean.axes.empty() || one_in(random, 3)) mean.axes.push_back(-1);
  const int low = pick(random, {0, 255});
  return case_of(one_in(random, 2) ? Op(pool) : Op(mean), {whole(random, shape, low, 255)});
}

Case constant_row_case(Random& random, Size size) {
  const Shape shape = pick_rows(random, size);
  const Tensor x({DType::f32, shape});
  for (std::int64_t row = 0; row < shape[0]; ++row) {
    std::ranges::fill(x.mutable_values<float>().subspan(row * shape[1], shape[1]),
                      pick_real(random, -1, 1) * pick(random, {0.F, 1.F, 1e3F, 1e9F}));
  }
  Case test;
  const ir::ValueId rows = test.input(x);
  test.output(test.add(Normalize{-1, pick(random, {1e-5F, 1e-12F, 1e-40F})}, {rows}));
  test.output(test.add(Reduce{ReduceKind::mean, {-1}}, {rows}));
  return test;
}

/// Ramps that are nearly a hard sigmoid. The log makes a bound's last bit matter.
Case clamp_case(Random& random, Size size) {
  const float top = pick(random, {1.F, 6.F, 41.F});
  const float gap = pick(random, {1e-7F, 1e-6F, 1e-5F});
  const bool guards_top = one_in(random, 2);
  const Unary bounds = guards_top ? Unary{UnaryKind::clamp, 0, top * (1 - gap)}
                                  : Unary{UnaryKind::clamp, pick(random, {gap, 1e-30F}), top};
  Case test{.tolerance = 1e-6};
  ir::ValueId y = test.input(whole(random, pick_rows(random, size), -8, 50));
  if (top == 1)
    y = test.add(Binary{BinaryKind::divide}, {y, number(test, pick(random, {5.F, 6.F}))});
  y = test.add(bounds, {test.add(Binary{}, {y, number(test, top / 2)})});
  y = test.add(Binary{BinaryKind::divide}, {y, number(test, top)});
  if (guards_top) y = test.add(Binary{BinaryKind::subtract}, {number(test, 1), y});
  test.output(test.add(Unary{UnaryKind::log}, {y}));
  return test;
}

/// A product whose whole sums are often exactly 0, before a guard.
Case guard_case(Random& random, Size size) {
  const Shape rows = pick_rows(random, size);
  const std::int64_t columns = size == Size::large ? 32 : pick(random, {1, 5, 32});
  Case test{.tolerance = 1e-6};
  ir::ValueId y = test.add(MatMul{}, {test.input(whole(random, rows, -1, 1)),
                                      test.constant(whole(random, {rows[1], columns}, -1, 1)),
                                      test.constant(whole(random, {columns}, -1, 1))});
  const float guard = pick(random, {1e-6F, 1e-12F, 1e-38F, 1e-45F});
  y = one_in(random, 3) ? test.add(Unary{UnaryKind::clamp, guard, INFINITY}, {y})
                        : test.add(Binary{}, {y, number(test, guard)});
  test.output(test.add(Unary{UnaryKind::log}, {test.add(Unary{UnaryKind::abs}, {y})}));
  return test;
}

/// Subnormal operands and results, which keep at least ten bits. The log makes them matter.
Case subnormal_case(Random& random, Size size) {
  using enum UnaryKind;
  const Shape shape = pick_rows(random, size);
  Case test{.tolerance = 2e-5};
  ir::ValueId y = ir::no_value;
  if (one_in(random, 2)) {
    const Tensor x = filled(shape, [&] { return pick_real(random, -96, -70); });
    for (std::int64_t row = 0; row < shape[0]; ++row) x.mutable_values<float>()[row * shape[1]] = 0;
    y = test.add(pick<Op>(random, {Unary{exp}, Unary{sigmoid}, Unary{softplus}, Softmax{}}),
                 {test.input(x)});
  } else {
    const Tensor x = filled(shape, [&] { return pick_real(random, 1, 1000) * 1e-41F; });
    y = test.add(pick<Op>(random, {Unary{identity}, Unary{sign}, Unary{sqrt}, Unary{rsqrt},
                                   Unary{ceil}, Unary{tanh}, Unary{erf}, Unary{sin},
                                   Reduce{ReduceKind::sum, {-1}}, Reduce{ReduceKind::min, {0}}}),
                 {test.input(x)});
  }
  test.output(test.add(Unary{log}, {y}));
  return test;
}

}  // namespace junco::test
