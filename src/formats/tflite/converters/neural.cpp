#include <utility>

#include "core/dtype.hpp"
#include "formats/tflite/converters/products.hpp"
#include "formats/tflite/converters/window.hpp"

namespace junco::formats::tflite {
namespace {

constexpr int channel_axis = 3;

template <class Options>
Results convolve(const Operation& op, const Options& options, ir::ValueId weights,
                 std::int64_t groups) {
  const Conv conv{.strides = {options.stride_h(), options.stride_w()},
                  .dilations = {options.dilation_h(), options.dilation_w()},
                  .padding = padding_of(options.padding()),
                  .groups = groups,
                  .activation = activation_of(options.activation()),
                  .output = op.output_encoding()};
  return {op.add(conv, {op.input(0), weights, bias_of(op)})};
}

Results conv_2d(const Operation& op) {
  const std::int64_t channels = op.extent(0, channel_axis);
  const std::int64_t per_group = op.extent(1, channel_axis);
  const bool is_grouped = per_group > 0 && channels > per_group && channels % per_group == 0;
  return convolve(op, op.options<schema::Conv2DOptions>(), weights_of(op),
                  is_grouped ? channels / per_group : 1);
}

Results depthwise_conv_2d(const Operation& op) {
  const auto& options = op.options<schema::DepthwiseConv2DOptions>();
  // The shapes decide where they can, since some converters leave the multiplier at 0.
  std::int64_t channels = op.extent(0, channel_axis);
  if (channels == Shape::unknown) {
    const std::int64_t filters = op.extent(1, channel_axis);
    check<Unsupported>(filters != Shape::unknown && options.depth_multiplier() > 0,
                       "the number of channels must be known when loading");
    channels = filters / options.depth_multiplier();
  }
  // From [1, height, width, filters] to [filters, height, width, 1].
  const ir::ValueId weights = op.add(Transpose{{3, 1, 2, 0}}, {weights_of(op)});
  return convolve(op, options, weights, channels);
}

Results conv_3d(const Operation& op) {
  const auto& options = op.options<schema::Conv3DOptions>();
  const Conv conv{.strides = {options.stride_d(), options.stride_h(), options.stride_w()},
                  .dilations = {options.dilation_d(), options.dilation_h(), options.dilation_w()},
                  .padding = padding_of(options.padding()),
                  .activation = activation_of(options.activation()),
                  .output = op.output_encoding()};
  // The weights are [depth, height, width, inputs, outputs].
  const ir::ValueId weights = op.add(Transpose{{4, 0, 1, 2, 3}}, {weights_of(op)});
  return {op.add(conv, {op.input(0), weights, bias_of(op)})};
}

Pool pool_of(const Operation& op, PoolKind kind) {
  const auto& options = op.options<schema::Pool2DOptions>();
  return {.kind = kind,
          .window = {options.window_h(), options.window_w()},
          .strides = {options.stride_h(), options.stride_w()},
          .padding = padding_of(options.padding()),
          .activation = activation_of(options.activation()),
          .output = op.output_encoding()};
}

template <PoolKind kind>
Results pool_2d(const Operation& op) {
  return {op.add(pool_of(op, kind), op.inputs)};
}

Results l2_pool_2d(const Operation& op) {
  check<Unsupported>(is_float(op.type(0).dtype), "input must be floats, not {}", op.type(0).dtype);
  Pool pool = pool_of(op, PoolKind::average);
  const Activation activation = std::exchange(pool.activation, {});
  return {activate(op, activation, op[0].then(UnaryKind::square).then(pool).then(UnaryKind::sqrt))};
}

Results softmax(const Operation& op) {
  const float beta = op.options<schema::SoftmaxOptions>().beta();
  return {op.add(Softmax{.beta = beta, .output = op.output_encoding()}, op.inputs)};
}

using enum schema::Builtin;

constexpr Converter neural_table[] = {
    {CONV_2D, conv_2d, 2, 3},
    {DEPTHWISE_CONV_2D, depthwise_conv_2d, 2, 3},
    {FULLY_CONNECTED, fully_connected, 2, 3},
    {BATCH_MATMUL, batch_matmul, 2},
    {CONV_3D, conv_3d, 2, 3},
    {L2_POOL_2D, l2_pool_2d},
    {AVERAGE_POOL_2D, pool_2d<PoolKind::average>},
    {MAX_POOL_2D, pool_2d<PoolKind::max>},
    {SOFTMAX, softmax},
};

}  // namespace

Padding padding_of(schema::Padding padding) {
  if (padding == schema::Padding::SAME) return Padding::same;
  check(padding == schema::Padding::VALID, "expected SAME or VALID padding, but found number {}",
        static_cast<int>(padding));
  return Padding::given;
}

std::span<const Converter> neural_converters() { return neural_table; }

}  // namespace junco::formats::tflite
