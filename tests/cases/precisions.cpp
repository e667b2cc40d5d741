#include <cmath>

#include "cases/choices.hpp"

namespace junco::test {
namespace {

/// From -2 to 2.
Tensor whole_numbers(Random& random, const Shape& shape) {
  Tensor tensor = random_tensor(random, {DType::f32, shape});
  for (float& value : tensor.mutable_values<float>()) value = std::round(2 * value);
  return tensor;
}

Case exact_product_case(Random& random, Size size, const char* precision) {
  Case test{.precision = precision};
  const auto input = [&](const Shape& shape) { return test.input(whole_numbers(random, shape)); };
  const auto constant = [&](const Shape& of) { return test.constant(whole_numbers(random, of)); };
  const std::int64_t groups = one_in(random, 5) ? 2 : 1;
  const std::int64_t inputs = 2 * pick(random, 8, one_in(random, 4) ? 150 : 24);
  const std::int64_t outputs =
      groups * (one_in(random, 3) ? pick(random, {4, 8, 16}) : pick(random, 5, 75));
  const std::int64_t height = size == Size::large ? 30 : pick(random, 1, 3);
  const std::int64_t width = pick(random, size == Size::large ? 10 : 1, 15);

  ir::ValueId y = input({1, height, width, groups * inputs});
  if (groups == 1 && one_in(random, 3)) {
    y = test.add(MatMul{}, {y, constant({inputs, outputs})});
  } else {
    // Winograd's algorithm takes neither of the larger filters.
    const auto [lines, taps] = pick<std::pair<int, int>>(random, {{1, 1}, {2, 2}, {4, 1}});
    const Conv conv{
        .dilations = {1, pick(random, 1, 2)}, .padding = Padding::same, .groups = groups};
    y = test.add(conv, {y, constant({outputs, lines, taps, inputs}), constant({outputs})});
  }
  if (one_in(random, 2)) {
    y = test.add(Binary{.kind = BinaryKind::add}, {y, input({1, height, width, outputs})});
  }
  if (one_in(random, 3)) y = test.add(Binary{.kind = BinaryKind::prelu}, {y, constant({outputs})});
  if (one_in(random, 2))
    y = test.add(Unary{.kind = UnaryKind::clamp, .alpha = -9, .beta = 20}, {y});
  test.output(y);
  return test;
}

}  // namespace

Case float16_case(Random& random, Size size) { return exact_product_case(random, size, "f16"); }
Case bfloat16_case(Random& random, Size size) { return exact_product_case(random, size, "bf16"); }

}  // namespace junco::test
