#include "cases/choices.hpp"
#include "core/exact_halves.hpp"

namespace junco::test {
namespace {

/// Of `op`, whose weights fit 16 bits or not, with any of what an epilogue can do.
Case large_float_case(Random& random, const Op& op, const Shape& input, const Shape& weights,
                      std::int64_t channels) {
  const DType fitted = pick(random, {DType::f32, DType::f16, DType::bf16});
  Case test{.tolerance = sum_tolerance(weights.elements() / channels)};
  ir::ValueId y = test.add(op, {test.input(random_tensor(random, {DType::f32, input})),
                                test.constant(random_floats_in(random, fitted, weights)),
                                test.constant(random_tensor(random, {DType::f32, {channels}}))});
  if (one_in(random, 2)) {
    const Tensor residual = random_tensor(random, test.graph.type(y));
    y = test.add(Binary{.kind = BinaryKind::add}, {y, test.input(residual)});
  }
  test.output(one_in(random, 2) ? y : test.add(Unary{UnaryKind::tanh}, {y}));
  return test;
}

/// Gives sums, with a zero point that arrives at run time, or else quantized bytes.
template <class Product>
Case large_byte_case(Random& random, Product op, const Shape& input, const Shape& weights) {
  Case test;
  if (one_in(random, 2)) {
    test.output(test.add(op, {test.input(random_tensor(random, {DType::u8, input})),
                              test.constant(random_tensor(random, {DType::i8, weights})),
                              ir::no_value, test.input(random_tensor(random, {DType::u8, {}}))}));
    return test;
  }
  const Quantization of_weights(0.01F, pick(random, {0, 0, 5}));
  op.output = {DType::i8, {0.3F, -2}};
  test.output(
      test.add(op, {test.input(random_tensor(random, {DType::i8, input, {0.01F, 3}})),
                    test.constant(random_tensor(random, {DType::i8, weights, of_weights}))}));
  return test;
}

}  // namespace

Case large_weights_case(Random& random, Size size) {
  const bool has_floats = !one_in(random, 3);
  const std::int64_t rows = size == Size::large ? pick(random, 48, 60) : pick(random, 1, 14);
  const std::int64_t channels = pick(random, 200, 300);
  const auto least = static_cast<std::int64_t>(large_weight_bytes) / (has_floats ? 4 : 1);
  const std::int64_t depth = least / channels + pick(random, 1, 9);
  const auto case_for = [&](const auto& op, const Shape& input, const Shape& weights) {
    return has_floats ? large_float_case(random, op, input, weights, channels)
                      : large_byte_case(random, op, input, weights);
  };
  if (one_in(random, 4)) {
    const std::int64_t inputs = depth / 4 + 1;
    return case_for(Conv{.strides = {2, 2}, .padding = Padding::same}, {1, rows, 3, inputs},
                    {channels, 2, 2, inputs});
  }
  if (one_in(random, 2)) return case_for(MatMul{}, {rows, depth}, {depth, channels});
  return case_for(MatMul{.transpose_b = true}, {rows, depth}, {channels, depth});
}

Case table_case(Random& random, Size size) {
  const bool has_slabs = one_in(random, 3);
  Shape shape = {pick(random, 260, 300), pick(random, 260, 300)};
  if (has_slabs) shape = {4, shape[0] / 4, shape[1]};
  const Gather gather{.axis = has_slabs ? 1 : pick(random, 0, 1),
                      .batch_axes = has_slabs ? pick(random, 0, 1) : 0,
                      .negative_from_end = true};
  const std::int64_t extent = shape[static_cast<int>(gather.axis)];
  const Tensor indices({DType::i64, {4, size == Size::large ? 200 : pick(random, 1, 5)}});
  for (std::int64_t& index : indices.mutable_values<std::int64_t>()) {
    index = pick(random, -extent, extent - 1);
  }
  Case test;
  const DType fitted = pick(random, {DType::f32, DType::f16, DType::bf16});
  test.output(test.add(
      gather, {test.constant(random_floats_in(random, fitted, shape)), test.input(indices)}));
  return test;
}

}  // namespace junco::test
