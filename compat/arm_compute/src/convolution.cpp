#include "arm_compute/detail/convolution.h"

#include <algorithm>

#include "arm_compute/src/images.hpp"
#include "arm_compute/src/weight_format.hpp"

namespace arm_compute::detail {
namespace {

/// The stored weights, with their axes in `order`, which must put the output channels first.
Term filter_of(Builder& builder, In weights, const Ints& order, Reading reading = Reading::once) {
  const Rank rank = exactly(static_cast<int>(order.size()));
  return builder.weights(weights, "weights", rank, reading).transpose(order);
}

Ints ohwi_order(const Images& images) {
  return images.is_first ? Ints{0, 2, 3, 1} : Ints{0, 1, 2, 3};
}

/// Weights are read in the input's layout. Throws if their own label differs and fits as well.
void require_one_reading(const Images& images, const ITensorInfo& weights) {
  const DataLayout other = images.is_first ? DataLayout::NHWC : DataLayout::NCHW;
  const bool fits_both = weights.dimension(0) == weights.dimension(2) && weights.dimension(0) > 1;
  require(weights.data_layout() != other || !fits_both,
          "the weights are labelled {} and the input is not, and their shape fits either layout",
          string_from_data_layout(other));
}

struct Convolution {
  In input;
  In weights;
  In biases;
  Sliding sliding;
  Ints dilations;
  std::int64_t groups = 1;
  Reading reading = Reading::once;
  /// The output's height and width, if they decide how many windows there are.
  Ints plane = {};
};

Ints reaches_of(const Term& filter, const Ints& dilations) {
  Ints reaches;
  for (int i = 0; i < std::ssize(dilations); ++i) {
    reaches.push_back((filter.known_extent(i + 1) - 1) * dilations[i] + 1);
  }
  return reaches;
}

/// The pads at the end. There is always one window, even if it is wider than the padded input.
Ints pads_after(const Term& x, const Sliding& sliding, const Ints& reaches, const Ints& plane) {
  Ints pads = sliding.rounded_after(x, reaches);
  for (int i = 0; i < std::ssize(pads); ++i) {
    const std::int64_t last_start = plane.empty() ? 0 : (plane[i] - 1) * sliding.strides[i];
    pads[i] =
        std::max(pads[i], last_start + reaches[i] - sliding.before[i] - x.known_extent(i + 1));
  }
  return pads;
}

Term first_pixels(Term y, const Ints& plane) {
  for (int i = 0; i < std::ssize(plane); ++i) {
    if (y.known_extent(i + 1) > plane[i]) y = y.slice(i + 1, 0, plane[i]);
  }
  return y;
}

/// `filter` is [O, kernel..., I], as stored.
Term convolve(const Images& images, const Term& filter, const Convolution& how, Out output) {
  Builder& builder = images.builder;
  const ITensorInfo& of_weights = builder.info(how.weights, "weights");
  const Term& x = images.x;
  const Term weights = with_meaning(filter, of_weights, 0);
  const Term biases = bias_of_product(builder, how.biases, builder.info(how.input, "input"),
                                      of_weights, how.reading);
  const Encoding result = images.encoding_for(output);
  const Ints reaches = reaches_of(filter, how.dilations);
  const Sliding sliding = how.sliding.fitted_to(x, reaches);
  Conv conv = {.strides = sliding.strides,
               .dilations = how.dilations,
               .pads_before = sliding.before,
               .pads_after = pads_after(x, sliding, reaches, how.plane),
               .groups = how.groups};
  if (x.dtype() == DType::bf16 && weights.dtype() == DType::bf16) {  // the rest may be float32
    return x.real().then(conv, {weights.real(), biases ? biases.real() : biases}).as(result);
  }
  conv.output = result;
  return x.then(conv, {weights, biases});
}

void convolve_images(const Images& images, const Convolution& how, Out output,
                     const ActivationLayerInfo& activation) {
  const Term filter = filter_of(images.builder, how.weights, ohwi_order(images), how.reading);
  images.write(output, first_pixels(activated(convolve(images, filter, how, output), activation),
                                    how.plane));
}

/// Whether Compute Library may choose its method GEMM_CONV2D, which computes as many pixels as the
/// output has. Its example neon_convolution counts on that.
bool fills_any_plane(const Images& images, const Convolution& how, Out output) {
  const Ints filter = images.plane_of(images.builder.info(how.weights, "weights"));
  return !images.is_first && images.x.known_extent(-1) >= 16 && filter != Ints{1, 1} &&
         how.dilations == Ints{1, 1} && how.groups == 1 &&
         !is_empty(images.builder.planned(output));
}

/// Whether Compute Library has no packed form for a depthwise filter of this height and width.
bool is_left_unpacked(const Ints& plane, const PadStrideInfo& window, const Size2D& dilation) {
  const auto reach = [](std::int64_t taps, size_t step) { return (taps - 1) * step + 1; };
  return std::max(window.pad_top(), window.pad_bottom()) >= reach(plane[0], dilation.y()) ||
         std::max(window.pad_left(), window.pad_right()) >= reach(plane[1], dilation.x());
}

}  // namespace

void build_ConvolutionLayer(Builder& builder, In input, In weights, In biases, Out output,
                            const PadStrideInfo& window, const WeightsInfo& weights_info,
                            const Size2D& dilation, const ActivationLayerInfo& activation,
                            bool fast_math, unsigned int groups) {
  builder.allow_fast_math(fast_math);
  require_plain_weights(weights_info.are_reshaped());
  const bool is_fixed = is_ohwi(weights_info.weight_format());
  const Images images(builder, input);
  Convolution how = {input, weights, biases, window, spatial(dilation), groups};
  if (is_fixed) {
    require(!images.is_first, "weights in a fixed format need an NHWC input");
    builder.ignore_strides(weights);
    how.reading = Reading::each_run;
  } else {
    require_one_reading(images, builder.info(weights, "weights"));
  }
  if (fills_any_plane(images, how, output)) how.plane = images.plane_of(builder.planned(output));
  convolve_images(images, how, output, activation);
}

Status GEMMConvolutionQueries::has_opt_impl(WeightFormat& expected, const ITensorInfo* input,
                                            const ITensorInfo* weights, const ITensorInfo* biases,
                                            const ITensorInfo* output, const PadStrideInfo& window,
                                            const WeightsInfo& weights_info, const Size2D& dilation,
                                            const ActivationLayerInfo& activation, bool) {
  expected = format_offered_for(weights_info.weight_format());
  return NEGEMMConvolutionLayer::validate(input, weights, biases, output, window,
                                          with_offered_format(weights_info), dilation, activation);
}

void build_GEMMConv2d(Builder& builder, In input, In weights, In biases, Out output,
                      const Conv2dInfo& info) {
  build_ConvolutionLayer(builder, input, weights, biases, output, info.conv_info, info.weights_info,
                         info.dilation, info.act_info, info.enable_fast_math, info.num_groups);
}

void build_DirectConvolutionLayer(Builder& builder, In input, In weights, In biases, Out output,
                                  const PadStrideInfo& window,
                                  const ActivationLayerInfo& activation) {
  convolve_images({builder, input}, {input, weights, biases, window, {1, 1}, 1, Reading::each_run},
                  output, activation);
}

void build_WinogradConvolutionLayer(Builder& builder, In input, In weights, In biases, Out output,
                                    const PadStrideInfo& window,
                                    const ActivationLayerInfo& activation, bool) {
  convolve_images({builder, input}, {input, weights, biases, window, {1, 1}}, output, activation);
}

void build_FFTConvolutionLayer(Builder& builder, In input, In weights, In biases, Out output,
                               const PadStrideInfo& window, const ActivationLayerInfo& activation,
                               bool) {
  convolve_images({builder, input}, {input, weights, biases, window, {1, 1}}, output, activation);
}

void build_DepthwiseConvolutionLayer(Builder& builder, In input, In weights, In biases, Out output,
                                     const PadStrideInfo& window, unsigned int multiplier,
                                     const ActivationLayerInfo& activation,
                                     const Size2D& dilation) {
  const Images images(builder, input);
  const std::int64_t channels = images.x.known_extent(-1);
  const bool is_unpacked =
      is_left_unpacked(images.plane_of(builder.info(weights, "weights")), window, dilation);
  const Reading reading = is_unpacked ? Reading::each_run : Reading::once;
  Term planes = images.is_first ? filter_of(builder, weights, {1, 2, 3, 0})
                                : filter_of(builder, weights, {3, 1, 2, 0}, reading);
  if (planes.known_extent(3) > 1) planes = planes.slice(3, 0, 1);  // only the first filter is read
  require(planes.known_extent(0) == channels * multiplier,
          "{} input channels with a depth multiplier of {} do not suit weights of {} channels",
          channels, multiplier, planes.known_extent(0));
  const Term y =
      convolve(images, planes,
               {input, weights, biases, window, spatial(dilation), channels, reading}, output);
  images.write(output, activated(y, activation));
}

void build_DeconvolutionLayer(Builder& builder, In input, In weights, In biases, Out output,
                              const PadStrideInfo& window, bool, const WeightsInfo& weights_info) {
  require_plain_weights(weights_info.are_reshaped(), weights_info.weight_format());
  const Images images(builder, input);
  const ITensorInfo& of_weights = builder.info(weights, "weights");
  require_one_reading(images, of_weights);
  const Term filter = with_meaning(filter_of(builder, weights, ohwi_order(images)), of_weights, 0);
  const Term terms = bias_of_product(builder, biases, builder.info(input, "input"), of_weights);
  const Sliding sliding(window);
  const ConvTranspose op = {.strides = sliding.strides,
                            .pads_before = sliding.before,
                            .pads_after = sliding.after,
                            .output = images.encoding_for(output)};
  images.write(output, images.x.then(op, {filter, terms}));
}

void build_Conv3D(Builder& builder, In input, In weights, In biases, Out output,
                  const Conv3dInfo& info) {
  const Images volumes(builder, input, DataLayout::UNKNOWN, 5);
  const Sliding sliding(info.stride, info.padding, info.round_type);
  const Term y = convolve(
      volumes, filter_of(builder, weights, {4, 0, 1, 2, 3}, Reading::each_run),
      {input, weights, biases, sliding, spatial(info.dilation), 1, Reading::each_run}, output);
  volumes.write(output, activated(y, info.act_info));
}

}  // namespace arm_compute::detail
