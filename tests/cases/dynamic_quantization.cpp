#include "cases/choices.hpp"

namespace junco::test {

Fitted add_fitting(Case& test, ir::ValueId x, float steps) {
  const auto number = [&](float value) { return test.constant(Tensor::of<float>({}, {value})); };
  const ir::ValueId flat = test.add(Reshape{{-1}}, {x});
  const auto bound = [&](ReduceKind extreme, BinaryKind with_zero) {
    return test.add(Binary{with_zero}, {test.add(Reduce{extreme, {0}}, {flat}), number(0)});
  };
  const ir::ValueId low = bound(ReduceKind::min, BinaryKind::minimum);
  const ir::ValueId high = bound(ReduceKind::max, BinaryKind::maximum);
  const ir::ValueId range = test.add(Binary{BinaryKind::subtract}, {high, low});
  const ir::ValueId scale =
      test.add(Select{}, {test.add(Compare{}, {high, low}), number(1),
                          test.add(Binary{BinaryKind::divide}, {range, number(steps)})});
  const Quantize to_bytes{{DType::u8}};
  const ir::ValueId zero_point =
      test.add(to_bytes, {test.add(Unary{UnaryKind::negate}, {low}), scale});
  return {test.add(to_bytes, {x, scale, zero_point}), scale, zero_point};
}

namespace {

/// Of one sign, all zeros, with a subnormal scale or with values that are not finite, now and then.
Tensor pick_floats_to_fit(Random& random, const Shape& shape) {
  if (one_in(random, 6)) return pick_wild_tensor(random, {DType::f32}, shape, 3);
  const float factor = pick(random, {1.0F, 1.0F, 1.0F, 30.0F, 0.0F, 1e-37F});
  const float offset = pick(random, {0.0F, 0.0F, 0.3F, 2.0F, -2.0F});
  Tensor x = random_tensor(random, {DType::f32, shape});
  for (float& value : x.mutable_values<float>()) value = (value + offset) * factor;
  return x;
}

}  // namespace

Case dynamic_product_case(Random& random, Size size) {
  const std::int64_t more = size == Size::large ? 300 : 0;
  const std::int64_t rows = more / 2 + pick(random, 1, 14);
  const std::int64_t depth = more + pick_channels(random);
  const std::int64_t channels = more + pick_channels(random);
  Case test;
  const Fitted x = add_fitting(test, test.input(pick_floats_to_fit(random, {1, rows, depth})),
                               one_in(random, 8) ? 127 : 255);
  const auto operand = [&](DType dtype) {
    const Tensor tensor = random_tensor(random, {dtype, pick<Shape>(random, {{}, {channels}})});
    return one_in(random, 5) ? test.input(tensor) : test.constant(tensor);
  };
  const DType stored = pick(random, {DType::i8, DType::u8});
  const Tensor bias =
      Tensor::of<std::int32_t>({channels}, std::vector<std::int32_t>(channels, -77));
  const ir::ValueId sums = test.add(
      MatMul{}, {x.bytes, test.constant(random_tensor(random, {stored, {depth, channels}})),
                 one_in(random, 4) ? (one_in(random, 2) ? test.input(bias) : test.constant(bias))
                                   : ir::no_value,
                 x.zero_point, one_in(random, 2) ? operand(stored) : ir::no_value});
  ir::ValueId unit = operand(DType::f32);
  if (!one_in(random, 5)) unit = test.add(Multiply{}, {x.scale, unit});
  const ir::ValueId y = test.add(Multiply{}, {test.add(Cast{DType::f32}, {sums}), unit});
  test.output(one_in(random, 2) ? y : test.add(Binary{}, {y, operand(DType::f32)}));
  if (one_in(random, 2)) {
    for (const ir::ValueId id : {x.bytes, x.scale, x.zero_point}) test.output(id);
  }
  return test;
}

}  // namespace junco::test
