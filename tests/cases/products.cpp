#include <cmath>

#include "cases/choices.hpp"
#include "core/dtype.hpp"

namespace junco::test {
namespace {

/// A Conv's or a MatMul's operands.
struct Shapes {
  Shape input;
  Shape weights;
  int channel_axis;
  std::int64_t depth;

  std::int64_t channels() const { return weights[channel_axis]; }
};

ir::ValueId add_operand(Random& random, Case& test, const Encoding& encoding, const Shape& shape) {
  const Tensor tensor = pick_tensor(random, encoding, shape);
  return one_in(random, 2) ? test.constant(tensor) : test.input(tensor);
}

ir::ValueId maybe_operand(Random& random, Case& test, const Encoding& encoding,
                          const Shape& shape) {
  return one_in(random, 3) ? ir::no_value : add_operand(random, test, encoding, shape);
}

/// With a zero point near the middle, so that few sums saturate.
Encoding pick_centred(Random& random, int bits) {
  const bool is_signed = one_in(random, 2);
  const DType narrow = is_signed ? DType::i8 : DType::u8;
  const DType wide = is_signed ? DType::i16 : DType::u16;
  const int half = 1 << (bits - 1);
  const std::int64_t offset = one_in(random, 2) ? 0 : pick(random, -half / 8, half / 8);
  const auto zero_point = static_cast<std::int32_t>((is_signed ? 0 : half) + offset);
  return {bits == 8 ? narrow : wide,
          {pick_real(random, 0.7F, 1.4F) / static_cast<float>(half), zero_point}};
}

template <class Product>
Case float_case(Random& random, Product op, const Shapes& shapes) {
  const Encoding floats = {pick(random, {DType::f32, DType::f32, DType::f16, DType::bf16})};
  const double last_bit = floats.dtype == DType::f16 ? 0x1p-10 : 0x1p-7;
  Case test{.tolerance = floats.dtype == DType::f32 ? sum_tolerance(shapes.depth) : last_bit};
  op.activation = one_in(random, 2) ? Activation{} : Activation::relu6();
  test.output(test.add(op, {test.input(pick_tensor(random, floats, shapes.input)),
                            add_operand(random, test, floats, shapes.weights),
                            maybe_operand(random, test, floats, {shapes.channels()})}));
  return test;
}

template <class Product>
Case quantized_case(Random& random, Product op, const Shapes& shapes) {
  const bool may_be_wide = one_in(random, 2);
  const auto pick_encoding = [&] {
    return pick_centred(random, may_be_wide && one_in(random, 2) ? 16 : 8);
  };
  const Encoding input = pick_encoding();
  Encoding weights = pick_encoding();
  if (one_in(random, 2)) {
    std::vector<float> scales(shapes.channels());
    for (float& scale : scales) scale = weights.quantization.scale() * pick_real(random, 0.5F, 1);
    weights.quantization = Quantization::per_axis(
        shapes.channel_axis, scales, std::vector(scales.size(), weights.quantization.zero_point()));
  }
  const Encoding output = pick_encoding();
  const float spread = std::sqrt(static_cast<float>(shapes.depth));
  op.output = {output.dtype,
               {output.quantization.scale() * spread, output.quantization.zero_point()}};
  op.activation = one_in(random, 2) ? Activation{} : Activation::relu();

  Case test;
  std::vector<ir::ValueId> operands = {test.input(pick_tensor(random, input, shapes.input)),
                                       add_operand(random, test, weights, shapes.weights)};
  Ints steps(shapes.channels());
  for (std::int64_t& step : steps) step = pick(random, -9000, 9000);
  const bool is_wide = !is_8_bit(input.dtype) && one_in(random, 2);
  const Tensor bias = is_wide
                          ? Tensor::of<std::int64_t>({shapes.channels()}, steps)
                          : Tensor::of<std::int32_t>({shapes.channels()},
                                                     std::vector<int>(steps.begin(), steps.end()));
  if (!one_in(random, 4))
    operands.push_back(one_in(random, 2) ? test.constant(bias) : test.input(bias));
  test.output(test.add(op, operands));
  return test;
}

Case sums_case(Random& random, const Op& op, const Shapes& shapes) {
  const Encoding input = {pick(random, {DType::i8, DType::u8})};
  const Encoding weights = {pick(random, {DType::i8, DType::u8})};
  const Shape by_channel = {shapes.channels()};
  Case test;
  test.output(test.add(op, {test.input(pick_tensor(random, input, shapes.input)),
                            add_operand(random, test, weights, shapes.weights),
                            maybe_operand(random, test, {DType::i32}, by_channel),
                            maybe_operand(random, test, input, {}),
                            maybe_operand(random, test, weights, pick(random, {{}, by_channel}))}));
  return test;
}

/// In any of the types, with operands that may or may not be constant.
template <class Product>
Case any_product_case(Random& random, const Product& op, const Shapes& shapes) {
  if (one_in(random, 3)) return float_case(random, op, shapes);
  return one_in(random, 2) ? quantized_case(random, op, shapes) : sums_case(random, op, shapes);
}

}  // namespace

Case open_conv_case(Random& random, Size size) {
  const bool is_depthwise = one_in(random, 3);
  Conv conv{.groups = is_depthwise ? pick_channels(random) : pick(random, {1, 1, 2})};
  const std::int64_t inputs = is_depthwise ? 1 : pick(random, 1, 9);
  const std::int64_t outputs = is_depthwise ? pick(random, {1, 1, 2}) : pick_channels(random);
  Shapes shapes{{pick(random, 1, 2)}, {conv.groups * outputs}, 0, inputs};
  const std::int64_t axes = pick(random, size == Size::large ? 2 : 1, 3);
  for (std::int64_t axis = 0; axis < axes; ++axis) {
    const std::int64_t taps = pick(random, {1, 1, 2, 3});
    const std::int64_t dilation = pick(random, {1, 1, 2});
    const bool is_long = size == Size::large && axis >= axes - 2;
    conv.strides.push_back(pick(random, {1, 1, 2}));
    conv.dilations.push_back(dilation);
    conv.pads_before.push_back(pick(random, {0, 0, 0, 1, 2}));
    conv.pads_after.push_back(pick(random, {0, 0, 0, 1, 2}));
    shapes.input.push_back((taps - 1) * dilation + (is_long ? 18 : 0) + pick(random, 1, 4));
    shapes.weights.push_back(taps);
    shapes.depth *= taps;
  }
  shapes.input.push_back(conv.groups * inputs);
  shapes.weights.push_back(inputs);
  return any_product_case(random, conv, shapes);
}

Case open_matmul_case(Random& random, Size size) {
  const std::int64_t more = size == Size::large ? 100 : 0;
  const std::int64_t rows = more + pick(random, 1, 14);
  const std::int64_t depth = more + pick_channels(random);
  const std::int64_t columns = more + pick_channels(random);
  const MatMul matmul{one_in(random, 3), one_in(random, 2)};
  Shape a = pick<Shape>(random, {{}, {3}, {2, 1}, {2, 3}});
  Shape b = pick<Shape>(random, {{}, {}, {1}, {3}, {2, 1}});
  a.push_back(matmul.transpose_a ? depth : rows);
  a.push_back(matmul.transpose_a ? rows : depth);
  b.push_back(matmul.transpose_b ? columns : depth);
  b.push_back(matmul.transpose_b ? depth : columns);
  return any_product_case(random, matmul, {a, b, b.rank() - (matmul.transpose_b ? 2 : 1), depth});
}

Case scaling_case(Random& random, Size size) {
  const Encoding stored = {pick(random, {DType::i8, DType::u8, DType::i16, DType::u16})};
  const Shape shape = pick_shape(random, size, 0, false);
  const Tensor scale = Tensor::of<float>({}, {pick(random, {0.25F, 0.013F, -0.1F, 0.F})});
  const bool quantizes = one_in(random, 2);
  std::vector<Tensor> operands = {
      quantizes ? pick_wild_tensor(random, {}, shape, 40) : pick_tensor(random, stored, shape),
      scale};
  if (!one_in(random, 4)) operands.push_back(pick_tensor(random, stored, {}));
  return case_of(quantizes ? Op(Quantize{stored}) : Op(Dequantize{}), operands);
}

}  // namespace junco::test
