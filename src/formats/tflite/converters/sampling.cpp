#include "formats/tflite/converters/products.hpp"
#include "formats/tflite/converters/window.hpp"
#include "ops/support/window.hpp"

// Operators that enlarge an image or read between its pixels.

namespace junco::formats::tflite {
namespace {

/// TFLite pads as a convolution of the result would, whatever the extents of the input.
void pad_as_convolution(ConvTranspose& conv, const Ints& result, const Shape& weights) {
  if (conv.padding == Padding::given || !weights.is_static()) return;
  const Conv forward{conv.strides, conv.dilations, conv.padding};
  conv.padding = Padding::given;
  for (const ops::WindowAxis& axis : ops::window_of(forward, Shape(result), weights)) {
    conv.pads_before.push_back(axis.pad_before);
  }
}

/// The operands are (the result's shape, weights, input, [bias]). `order` makes the weights the
/// engine's.
Results transposed(const Operation& op, ConvTranspose conv, const Ints& order) {
  Operation usual = op;
  usual.inputs = {op.input(2), op.input(1)};
  conv.output = usual.output_encoding();
  Term weights(op, weights_of(usual));
  if (!order.empty()) weights = weights.transpose(order);
  const std::int64_t rank = std::ssize(conv.strides) + 2;
  const Term shape = op[0].reshape({rank});
  if (const std::optional<Ints> known = shape.known()) {
    pad_as_convolution(conv, *known, weights.type().shape);
  }
  return {op[2].then(conv, {weights, bias_of(op, 3, 2), shape.slice(0, 1, -1)})};
}

Results transpose_conv(const Operation& op) {
  const auto& options = op.options<schema::TransposeConvOptions>();
  return transposed(op,
                    {.strides = {options.stride_h(), options.stride_w()},
                     .padding = padding_of(options.padding()),
                     .activation = activation_of(options.activation())},
                    {});
}

Results conv_3d_transpose(const Operation& op) {
  const auto& options = op.options<schema::Conv3DOptions>();
  // The weights are [depth, height, width, outputs, inputs].
  return transposed(
      op,
      {.strides = {options.stride_d(), options.stride_h(), options.stride_w()},
       .dilations = {options.dilation_d(), options.dilation_h(), options.dilation_w()},
       .padding = padding_of(options.padding()),
       .activation = activation_of(options.activation())},
      {3, 0, 1, 2, 4});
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

constexpr Converter sampling_table[] = {
    {TRANSPOSE_CONV, transpose_conv, 3, 4},
    {CONV_3D_TRANSPOSE, conv_3d_transpose, 3, 4},
    {RESIZE_BILINEAR, resize<schema::ResizeBilinearOptions, Interpolation::linear>, 2},
    {RESIZE_NEAREST_NEIGHBOR, resize<schema::ResizeNearestNeighborOptions, Interpolation::nearest>,
     2},
    {CUSTOM, transpose_conv_with_bias, 3, 3, 1, "Convolution2DTransposeBias"},
    {CUSTOM, max_pool_with_argmax, 1, 1, 2, "MaxPoolingWithArgmax2D"},
    {CUSTOM, max_unpool, 2, 2, 1, "MaxUnpooling2D"},
    {CUSTOM, resampler, 2, 2, 1, "Resampler"},
};

}  // namespace

std::span<const Converter> sampling_converters() { return sampling_table; }

}  // namespace junco::formats::tflite
