#include <cmath>

#include "cases/choices.hpp"

namespace junco::test {

Case winograd_case(Random& random, Size size) {
  const Ints filter = pick<Ints>(random, {{3, 3},
                                          {3, 3},
                                          {3, 3},
                                          {3, 3},
                                          {5, 5},
                                          {1, 3},
                                          {1, 5},
                                          {3},
                                          {5},
                                          {7},
                                          {3, 1},
                                          {2},
                                          {7},
                                          {9},
                                          {11},
                                          {7, 1}});
  const bool is_large = size == Size::large;
  // Two taps save so little that only many channels and pixels repay it. So does a tile of two
  // outputs of seven taps, which is for sequences too short for the larger tile.
  const bool is_short = filter == Ints{7} && one_in(random, 3);
  const bool is_wide = filter == Ints{2} || is_short;
  const std::int64_t inputs =
      (is_wide ? 128 : pick(random, {16, 24, 32, 48})) + pick(random, -1, 1);
  const std::int64_t outputs = is_wide    ? 128 - pick(random, 0, 2)
                               : is_large ? pick(random, {32, 70, 130})
                                          : pick_channels(random);
  Conv conv;
  Shape input = {is_short ? 40 : is_wide ? 4 : pick(random, {1, 1, 2})};
  Shape weights = {outputs};
  for (const std::int64_t taps : filter) {
    const std::int64_t dilation = pick(random, {1, 1, 1, 1, 2, 3});
    const std::int64_t reach = (taps - 1) * dilation;
    conv.strides.push_back(one_in(random, 20) ? 2 : 1);
    conv.dilations.push_back(dilation);
    conv.pads_before.push_back(pick(random, 0, reach + 1));
    conv.pads_after.push_back(pick(random, 0, reach + 1));
    const std::int64_t side = is_large ? pick(random, 7, 24) : pick(random, 2, 13);
    const std::int64_t extent = (is_short ? 2 : side * (filter.size() == 1 ? 8 : 1)) + reach;
    input.push_back(
        std::max(extent - conv.pads_before.back() - conv.pads_after.back(), std::int64_t{1}));
    weights.push_back(taps);
  }
  input.push_back(inputs);
  weights.push_back(inputs);

  const Tensor x = pick_tensor(random, {}, input);
  for (std::int64_t left = pick(random, {0, 0, 1, 3}); left > 0; --left) {
    x.mutable_values<float>()[pick(random, 0, x.elements() - 1)] =
        pick(random, {INFINITY, -INFINITY, NAN});
  }
  Case test{.tolerance = 2 * sum_tolerance(weights.elements() / outputs)};
  const auto constant = [&](const Shape& of) { return test.constant(pick_tensor(random, {}, of)); };
  std::vector<ir::ValueId> operands = {test.input(x), constant(weights)};
  if (!one_in(random, 4)) operands.push_back(constant({outputs}));
  ir::ValueId y = test.add(conv, operands);
  if (one_in(random, 2)) {
    // A computed residual lies in the arena, where the step overwrites it.
    const ir::ValueId other = test.input(pick_tensor(random, {}, test.graph.type(y).shape));
    y = test.add(Binary{.kind = BinaryKind::add}, {test.add(Multiply{}, {other, other}), y});
  }
  if (one_in(random, 3)) y = test.add(Binary{.kind = BinaryKind::prelu}, {y, constant({outputs})});
  if (one_in(random, 2)) {
    y = test.add(one_in(random, 2) ? Unary{UnaryKind::clamp, 0, 6} : Unary{UnaryKind::tanh}, {y});
  }
  test.output(one_in(random, 2) ? y : test.add(Transpose{}, {y}));
  return test;
}

}  // namespace junco::test
