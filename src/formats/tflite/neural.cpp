#include "formats/tflite/products.hpp"

namespace junco::formats::tflite {
namespace {

constexpr int channel_axis = 3;

Padding padding_of(schema::Padding padding) {
  if (padding == schema::Padding::SAME) return Padding::same;
  check(padding == schema::Padding::VALID, "expected SAME or VALID padding, but found number {}",
        static_cast<int>(padding));
  return Padding::given;
}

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

template <PoolKind kind>
Results pool_2d(const Operation& op) {
  const auto& options = op.options<schema::Pool2DOptions>();
  const Pool pool{.kind = kind,
                  .window = {options.window_h(), options.window_w()},
                  .strides = {options.stride_h(), options.stride_w()},
                  .padding = padding_of(options.padding()),
                  .activation = activation_of(options.activation()),
                  .output = op.output_encoding()};
  return {op.add(pool, op.inputs)};
}

Results softmax(const Operation& op) {
  const float beta = op.options<schema::SoftmaxOptions>().beta();
  return {op.add(Softmax{.beta = beta, .output = op.output_encoding()}, op.inputs)};
}

template <class Options, Interpolation interpolation>
Results resize(const Operation& op) {
  const Options* options = op.find_options<Options>();
  const bool align_corners = options && options->align_corners();
  const bool half_pixel = options && options->half_pixel_centers();
  check<Unsupported>(!align_corners || !half_pixel,
                     "align_corners together with half_pixel_centers is not supported");
  const Shape shape = op.type(0).shape;
  check(!shape.has_rank() || shape.rank() == 4, "expected an input of rank 4, but found {}", shape);

  Resize node{.axes = {1, 2}, .interpolation = interpolation};
  if (align_corners) {
    node.coordinates = Coordinates::align_corners;
  } else if (!half_pixel) {
    node.coordinates = Coordinates::asymmetric;
    if (interpolation == Interpolation::nearest) node.nearest = Nearest::floor;
  }
  return {op.add(node, op.inputs)};
}

using enum schema::Builtin;

constexpr Converter converters[] = {
    {CONV_2D, conv_2d, 2, 3},
    {DEPTHWISE_CONV_2D, depthwise_conv_2d, 2, 3},
    {FULLY_CONNECTED, fully_connected, 2, 3},
    {BATCH_MATMUL, batch_matmul, 2},
    {AVERAGE_POOL_2D, pool_2d<PoolKind::average>},
    {MAX_POOL_2D, pool_2d<PoolKind::max>},
    {SOFTMAX, softmax},
    {RESIZE_BILINEAR, resize<schema::ResizeBilinearOptions, Interpolation::linear>, 2},
    {RESIZE_NEAREST_NEIGHBOR, resize<schema::ResizeNearestNeighborOptions, Interpolation::nearest>,
     2},
};

}  // namespace

std::span<const Converter> neural_converters() { return converters; }

}  // namespace junco::formats::tflite
