#include <algorithm>
#include <cmath>

#include "cases/choices.hpp"

namespace junco::test {
namespace {

/// One spatial axis of a window.
struct Axis {
  std::int64_t size = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
};

Axis pick_axis(Random& random) {
  return {pick(random, {1, 2, 3, 3, 4, 5, 7}), pick(random, {1, 1, 2, 3}),
          pick(random, {1, 1, 1, 2, 3})};
}

/// Sets the window's fields, and returns the shape of an input, less its channels, that gives about
/// `outputs` along each axis. Pads are less than the window's reach plus `spare_pad`.
template <class Windowed>
Shape slide(Random& random, Windowed& op, const std::vector<Axis>& axes, const Ints& outputs,
            std::int64_t spare_pad) {
  op.padding = pick(random, {Padding::given, Padding::given, Padding::same, Padding::same_lower});
  const bool is_padded = op.padding == Padding::given && one_in(random, 2);
  Shape shape = {pick(random, {1, 1, 1, 2, 3})};
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const auto [size, stride, dilation] = axes[i];
    const std::int64_t reach = (size - 1) * dilation + 1;
    op.strides.push_back(stride);
    op.dilations.push_back(dilation);
    op.pads_before.push_back(is_padded ? pick(random, 0, reach - 1 + spare_pad) : 0);
    op.pads_after.push_back(is_padded ? pick(random, 0, reach - 1 + spare_pad) : 0);
    const std::int64_t beyond =
        op.padding == Padding::given ? reach - 1 - op.pads_before[i] - op.pads_after[i] : 0;
    const std::int64_t extent = (outputs[i] - 1) * stride + pick(random, 1, stride) + beyond;
    shape.push_back(std::max(extent, dilation));
  }
  return shape;
}

Ints pick_outputs(Random& random, Size size, std::size_t axes) {
  if (size == Size::large) {
    return axes == 1 ? Ints{pick(random, 300, 600)}
                     : Ints{pick(random, 12, 30), pick(random, 12, 30)};
  }
  const std::int64_t width = pick(random, 1, one_in(random, 2) ? 9 : 26);
  return axes == 1 ? Ints{width} : Ints{pick(random, 1, 3), width};
}

Encoding pick_weight_encoding(Random& random, int axis, std::int64_t channels) {
  const Encoding bytes = pick_bytes(random);
  const int middle = bytes.dtype == DType::u8 ? 128 : 0;
  const int zero_point = one_in(random, 2) ? middle : bytes.quantization.zero_point();
  if (one_in(random, 2)) return {bytes.dtype, {bytes.quantization.scale(), zero_point}};
  const bool zero_points_differ = one_in(random, 4);
  std::vector<float> scales;
  std::vector<std::int32_t> zero_points;
  for (std::int64_t channel = 0; channel < channels; ++channel) {
    scales.push_back(pick_real(random, 0.015F, 0.06F));
    zero_points.push_back(zero_points_differ ? middle + pick(random, -128, 127) : zero_point);
  }
  return {bytes.dtype, Quantization::per_axis(axis, scales, zero_points)};
}

/// Leaves only the least and the greatest bytes, whose products overflow int16 in pairs.
void push_to_extremes(const Tensor& tensor) {
  const int flip = tensor.dtype() == DType::i8 ? 0x80 : 0;
  for (std::uint8_t& byte :
       std::span(static_cast<std::uint8_t*>(tensor.mutable_data()), tensor.bytes())) {
    byte = (byte % 2 == 0 ? 0 : 0xff) ^ flip;
  }
}

/// A bias that takes away what off-centre zero points add to every sum, so that results are spread
/// over the output's range and do not all saturate. Some are so large that int32 would wrap.
Tensor pick_integer_bias(Random& random, const Tensor& x, const Tensor& weights,
                         std::int64_t channels) {
  const auto mean = [](const Tensor& tensor, std::int64_t channel) {
    const auto zero_points = tensor.quantization().zero_points();
    return (tensor.dtype() == DType::u8 ? 127.5 : -0.5) - zero_points[channel % zero_points.size()];
  };
  const std::int64_t depth = weights.elements() / channels;
  Tensor bias({DType::i32, {channels}});
  for (std::int64_t channel = 0; channel < channels; ++channel) {
    const auto usual = std::lround(mean(x, 0) * mean(weights, channel) * depth);
    bias.mutable_values<std::int32_t>()[channel] =
        one_in(random, 50) ? INT32_MAX - 100 : pick(random, -5000, 5000) - usual;
  }
  return bias;
}

/// A Conv or a MatMul, whose weights have their output channels along `axis`.
template <class Product>
Case product_case(Random& random, Product op, const Shape& input, const Shape& weights, int axis,
                  Activation (*pick_ending)(Random&) = pick_activation, bool may_be_float = true) {
  const std::int64_t channels = weights[axis];
  const std::int64_t depth = weights.elements() / channels;
  const Encoding encoding = may_be_float && one_in(random, 3) ? Encoding{} : pick_bytes(random);
  const bool is_float = !encoding.quantization;
  const Tensor x = pick_tensor(random, encoding, input);
  const Tensor w = pick_tensor(
      random, is_float ? encoding : pick_weight_encoding(random, axis, channels), weights);
  if (!is_float && one_in(random, 5)) {
    push_to_extremes(x);
    push_to_extremes(w);
  }
  op.activation = pick_ending(random);
  op.output = pick_like(random, encoding, 0.2F * std::sqrt(static_cast<float>(depth)));

  Case test{.tolerance = sum_tolerance(depth)};
  std::vector<ir::ValueId> operands = {test.input(x), test.constant(w)};
  if (!one_in(random, 6)) {
    operands.push_back(test.constant(is_float ? pick_tensor(random, {}, {channels})
                                              : pick_integer_bias(random, x, w, channels)));
  }
  test.output(test.add(op, operands));
  return test;
}

Activation pick_clamp(Random& random) {
  const Activation activation = pick_activation(random);
  return activation.kind == UnaryKind::clamp ? activation : Activation{};
}

Case grouped_case(Random& random, Size size, const std::vector<Axis>& axes, std::int64_t groups,
                  std::int64_t group_inputs, std::int64_t group_outputs) {
  Conv conv{.groups = groups};
  Shape input = slide(random, conv, axes, pick_outputs(random, size, axes.size()), 2);
  input.push_back(groups * group_inputs);
  Shape weights = {groups * group_outputs};
  for (const Axis& axis : axes) weights.push_back(axis.size);
  weights.push_back(group_inputs);
  return product_case(random, conv, input, weights, 0);
}

std::vector<Axis> pick_axes(Random& random) {
  if (one_in(random, 4)) return {pick_axis(random)};
  return {pick_axis(random), pick_axis(random)};
}

}  // namespace

Case conv_case(Random& random, Size size) {
  if (size == Size::large && one_in(random, 3)) {  // weights that outgrow the cache, and the input
    const std::int64_t inputs = pick(random, 90, 130);
    return grouped_case(random, Size::small, {{3}, {3}}, 1, inputs, pick(random, 250, 300));
  }
  const bool is_pointwise = one_in(random, 3);
  const std::vector<Axis> axes = is_pointwise ? std::vector<Axis>(2) : pick_axes(random);
  const std::int64_t groups = pick(random, {1, 1, 1, 1, 2, 3});
  const std::int64_t inputs = is_pointwise ? pick_channels(random) : pick(random, 1, 9);
  const std::int64_t outputs = pick_channels(random) + (one_in(random, 8) ? 64 : 0);
  return grouped_case(random, size, axes, groups, inputs, outputs);
}

Case winograd_bytes_case(Random& random, Size size) {
  const auto axis = [&] { return Axis{3, 1, pick(random, {1, 1, 1, 1, 2, 3})}; };
  const auto side = [&] {
    return size == Size::large ? pick(random, 10, 22) : pick(random, 2, 12);
  };
  Conv conv;
  Shape input = slide(random, conv, {axis(), axis()}, {side(), side()}, 2);
  const std::int64_t inputs = pick(random, {32, 48, 64, 96}) + pick(random, {-2, 0, 0, 1, 2});
  input.push_back(inputs);
  const std::int64_t outputs = size == Size::large ? pick(random, {32, 70}) : pick_channels(random);
  return product_case(random, conv, input, {outputs, 3, 3, inputs}, 0, pick_activation, false);
}

Case depthwise_case(Random& random, Size size) {
  std::vector<Axis> axes = pick_axes(random);
  if (!one_in(random, 4)) axes.back() = {pick(random, {3, 5}), pick(random, 1, 2)};
  const std::int64_t multiplier = one_in(random, 5) ? pick(random, 2, 4) : 1;
  return grouped_case(random, size, axes, pick_channels(random), 1, multiplier);
}

Case square_depthwise_case(Random& random, Size size) {
  const Axis axis = {pick(random, {3, 3, 5, 5, 7}), pick(random, {1, 1, 2}),
                     one_in(random, 4) ? pick(random, 2, 4) : 1};
  const bool is_long = one_in(random, 4);
  const bool is_deep = !is_long && one_in(random, 4);
  const std::int64_t channels = is_deep             ? pick(random, 120, 400)
                                : one_in(random, 2) ? pick(random, {2, 3, 4, 6, 8, 12, 24, 40, 72})
                                                    : pick(random, 2, 80);
  const Ints outputs = {size == Size::large ? pick(random, 20, 30) : pick(random, 1, 9),
                        is_long ? pick(random, 40, 140) : pick(random, 1, 20)};
  Conv conv{.groups = channels};
  Shape input = slide(random, conv, {axis, axis}, outputs, 2);
  input.push_back(channels);
  // Among so many sums, some lie where a function such as sqrt magnifies their rounding.
  return product_case(random, conv, input, {channels, axis.size, axis.size, 1}, 0, pick_clamp);
}

Case conv_transpose_case(Random& random, Size size) {
  ConvTranspose conv{.padding = pick(random, {Padding::given, Padding::same, Padding::same_lower}),
                     .groups = pick(random, {1, 1, 2, 17})};
  const std::int64_t depth = conv.groups > 2 ? 1 : pick(random, 1, 9);
  Shape input = {pick(random, 1, 2)};
  Shape weights = {conv.groups * (conv.groups > 2 ? 1 : pick(random, 1, 20))};
  const std::int64_t axes = size == Size::large ? 2 : pick(random, 1, 3);
  for (std::int64_t i = 0; i < axes; ++i) {
    const Axis axis = axes == 3 ? Axis{pick(random, 1, 3), pick(random, 1, 2)} : pick_axis(random);
    input.push_back(size == Size::large ? pick(random, 15, 25) : pick(random, 1, 5));
    weights.push_back(axis.size);
    conv.strides.push_back(axis.stride);
    conv.dilations.push_back(axis.dilation);
    conv.extra.push_back(pick(random, 0, axis.stride));
    const std::int64_t last = (input[input.rank() - 1] - 1) * axis.stride + axis.size - 1;
    const std::int64_t most = conv.padding == Padding::given ? last / 2 : 0;
    conv.pads_before.push_back(pick(random, 0, most));
    conv.pads_after.push_back(pick(random, 0, most));
  }
  input.push_back(conv.groups * depth);
  weights.push_back(depth);
  return product_case(random, conv, input, weights, 0);
}

Case matmul_case(Random& random, Size size) {
  std::int64_t rows = pick(random, 1, 26);
  std::int64_t depth = pick_channels(random);
  std::int64_t columns = pick_channels(random);
  if (size == Size::large && one_in(random, 2)) {
    rows = pick(random, 400, 900);
  } else if (size == Size::large) {
    rows = pick(random, {1, 7, 150});
    depth = pick(random, 500, 600);
    columns = pick(random, 400, 450);
  }
  const MatMul matmul{.transpose_b = one_in(random, 2)};
  const Shape a = one_in(random, 4) ? Shape{2, rows, depth} : Shape{rows, depth};
  Shape b = one_in(random, 4) ? Shape{1} : Shape{};
  b.push_back(matmul.transpose_b ? columns : depth);
  b.push_back(matmul.transpose_b ? depth : columns);
  return product_case(random, matmul, a, b, b.rank() - (matmul.transpose_b ? 2 : 1));
}

Case fusion_case(Random& random, Size size) {
  const std::int64_t channels = pick_channels(random);
  const Ints extents = pick_outputs(random, size, 2);
  const Shape shape = {1, extents[0], extents[1], channels};
  Case test{.tolerance = 2 * sum_tolerance(9 * channels)};
  const auto constant = [&](const Shape& of) { return test.constant(pick_tensor(random, {}, of)); };
  const auto add_product = [&](ir::ValueId x) {
    if (one_in(random, 3)) return test.add(MatMul{}, {x, constant({channels, channels})});
    const Conv conv{.padding = Padding::same, .groups = one_in(random, 2) ? channels : 1};
    return test.add(conv, {x, constant({channels, 3, 3, channels / conv.groups})});
  };

  // Computed values lie in the arena, where a step may overwrite them.
  const auto computed = [&] {
    const ir::ValueId x = test.input(pick_tensor(random, {}, shape));
    return one_in(random, 3) ? x : test.add(Multiply{}, {x, x});
  };
  const ir::ValueId x = computed();
  const ir::ValueId product = add_product(x);
  ir::ValueId y = product;
  for (std::int64_t left = pick(random, 1, 3); left > 0; --left) {
    const Activation activation = left == 1 ? pick_activation(random) : Activation{};
    if (one_in(random, 2)) {
      const Shape slopes = pick<Shape>(random, {{channels}, {1, 1, channels}, {}, {extents[1], 1}});
      y = test.add(Binary{.kind = BinaryKind::prelu, .activation = activation},
                   {y, constant(slopes)});
    } else {
      const ir::ValueId other = one_in(random, 2) ? computed() : pick(random, {x, x, product});
      const Binary add{.kind = BinaryKind::add, .activation = activation};
      y = one_in(random, 2) ? test.add(add, {y, other}) : test.add(add, {other, y});
    }
  }
  test.output(one_in(random, 2) ? y : test.add(Transpose{}, {y}));
  if (one_in(random, 6)) test.output(product);
  return test;
}

Case pool_case(Random& random, Size size) {
  const Encoding encoding = pick_floats_or_bytes(random);
  Pool pool{.kind = pick(random, {PoolKind::max, PoolKind::average}),
            .count_padding = one_in(random, 2),
            .activation = pick_activation(random),
            .output = one_in(random, 2) ? encoding : pick_like(random, encoding),
            .round_up = one_in(random, 2)};
  std::vector<Axis> axes = pick_axes(random);
  Ints outputs = pick_outputs(random, size, axes.size());
  if (size == Size::small && (pool.kind == PoolKind::max || !encoding.quantization) &&
      one_in(random, 3)) {
    axes.push_back({pick(random, 1, 3), pick(random, 1, 2)});
    outputs.push_back(pick(random, 1, 3));
  }
  for (const Axis& axis : axes) pool.window.push_back(axis.size);
  Shape shape = slide(random, pool, axes, outputs, 0);
  shape.push_back(pick_channels(random));
  const Tensor x = pool.kind == PoolKind::max ? pick_wild_tensor(random, encoding, shape, 1)
                                              : pick_tensor(random, encoding, shape);
  return case_of(pool, {x}, 1e-6);
}

}  // namespace junco::test
