#include <cmath>

#include "cases/choices.hpp"
#include "ops/recurrent.hpp"

namespace junco::test {
namespace {

namespace place = ops::recurrent;

Recurrent pick_layer(Random& random) {
  const auto pick_bound = [&] { return one_in(random, 3) ? pick_real(random, 0.2F, 2) : 0; };
  Recurrent layer{.cell = pick(random, {Cell::rnn, Cell::gru, Cell::lstm, Cell::lstm}),
                  .reverse = one_in(random, 2),
                  .clip = pick_bound(),
                  .cell_clip = pick_bound(),
                  .projection_clip = pick_bound(),
                  .reset_after = one_in(random, 2),
                  .coupled = one_in(random, 3)};
  if (one_in(random, 4)) layer.gate = {UnaryKind::hard_sigmoid, 0.2F, 0.5F};
  if (one_in(random, 4)) layer.candidate = Activation::clamp(-1, 1);
  if (one_in(random, 4)) layer.cell_output = {};
  return layer;
}

/// Small enough that a step does not magnify the errors of the last.
Tensor pick_weights(Random& random, std::int64_t rows, std::int64_t depth) {
  Tensor weights = pick_tensor(random, {}, {rows, depth});
  for (float& weight : weights.mutable_values<float>()) {
    weight /= std::sqrt(static_cast<float>(depth));
  }
  return weights;
}

Case case_of_layer(const Recurrent& layer, bool is_plain, Random& random, Size size) {
  const bool is_lstm = layer.cell == Cell::lstm;
  const bool projects = is_lstm && !is_plain && one_in(random, 3);
  const std::int64_t steps = size == Size::small ? pick(random, 1, 4) : 12;
  const std::int64_t batch = size == Size::small ? pick(random, 1, 9) : 30;
  const std::int64_t inputs = pick_channels(random);
  const std::int64_t units = pick_channels(random);
  const std::int64_t outputs = projects ? pick_channels(random) : units;
  const std::int64_t width = place::gates_of(layer.cell) * units;

  Case test{.tolerance = 2e-5};
  std::vector<ir::ValueId> operands(place::operand_count, ir::no_value);
  const auto maybe_constant = [&](std::size_t index, std::int64_t count) {
    if (one_in(random, 2)) operands[index] = test.constant(pick_tensor(random, {}, {count}));
  };
  const auto maybe_state = [&](std::size_t index, std::int64_t count) {
    if (one_in(random, 2)) operands[index] = test.input(pick_tensor(random, {}, {batch, count}));
  };
  operands[place::x] = test.input(pick_tensor(random, {}, {steps, batch, inputs}));
  operands[place::input_weights] = test.constant(pick_weights(random, width, inputs));
  operands[place::hidden_weights] = test.constant(pick_weights(random, width, outputs));
  maybe_constant(place::input_bias, width);
  maybe_constant(place::hidden_bias, width);
  maybe_state(place::hidden, outputs);
  if (one_in(random, 2)) {
    std::vector<std::int32_t> lengths(batch);
    for (std::int32_t& length : lengths) length = static_cast<std::int32_t>(pick(random, 0, steps));
    operands[place::lengths] = test.input(Tensor::of<std::int32_t>({batch}, lengths));
  }
  if (is_lstm) maybe_state(place::cell, units);
  if (is_lstm && !is_plain) {
    maybe_constant(place::peepholes, 3 * units);
    // The deviation of only a few sums may be near zero.
    if (units >= 8 && inputs >= 8) maybe_constant(place::norm_scales, width);
  }
  if (projects) {
    operands[place::projection] = test.constant(pick_weights(random, outputs, units));
    maybe_constant(place::projection_bias, outputs);
  }
  test.add(layer, operands);
  for (const ir::ValueId result : std::vector(test.graph.nodes.back().outputs)) {
    if (test.graph.outputs.empty() || !one_in(random, 4)) test.output(result);
  }
  return test;
}

}  // namespace

Case recurrent_case(Random& random, Size size) {
  return case_of_layer(pick_layer(random), false, random, size);
}

Case plain_recurrent_case(Random& random, Size size) {
  const Recurrent layer{.cell = pick(random, {Cell::gru, Cell::lstm}),
                        .reverse = one_in(random, 2),
                        .reset_after = true};
  return case_of_layer(layer, true, random, size);
}

Case dft_case(Random& random, Size size) {
  Shape shape = size == Size::small ? pick_shape(random, size, 1, false) : Shape{40, 100};
  const Dft dft{pick(random, 0, shape.rank() - 1), one_in(random, 2), one_in(random, 2)};
  shape.push_back(pick(random, 1, 2));
  const DType dtype = pick(random, {DType::f32, DType::f32, DType::f64});
  const std::int64_t terms =
      one_in(random, 8) ? pick(random, {256, 400, 420}) : pick(random, 1, 70);
  Case test{.tolerance = dtype == DType::f32 ? sum_tolerance(terms) : 0};
  const ir::ValueId x = test.input(pick_tensor(random, {dtype}, shape));
  const Tensor length = Tensor::of<std::int64_t>({}, {terms});
  test.output(test.add(dft, {x, test.constant(length)}));
  return test;
}

}  // namespace junco::test
