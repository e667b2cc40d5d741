#include "arm_compute/detail/convolution.h"

#include "arm_compute/src/images.hpp"

namespace arm_compute::detail {
namespace {

/// The stored weights, with their axes in `order`, which must put the output channels first.
Term filter_of(Builder& builder, In weights, const Ints& order) {
  const Term stored = builder.weights(weights, "weights", exactly(static_cast<int>(order.size())));
  return stored.transpose(order);
}

Ints ohwi_order(const Images& images) {
  return images.is_first ? Ints{0, 2, 3, 1} : Ints{0, 1, 2, 3};
}

struct Convolution {
  In weights;
  In biases;
  Sliding sliding;
  Ints dilations;
  std::int64_t groups = 1;
};

/// `filter` is [O, kernel..., I], as stored.
Term convolve(const Images& images, const Term& filter, const Convolution& how, Out output) {
  Ints reaches;
  for (int i = 0; i < std::ssize(how.dilations); ++i) {
    reaches.push_back((filter.known_extent(i + 1) - 1) * how.dilations[i] + 1);
  }
  Builder& builder = images.builder;
  const Term weights = with_meaning(filter, builder.info(how.weights, "weights"), 0);
  const Term biases = builder.biases(how.biases);
  return images.x.then(Conv{.strides = how.sliding.strides,
                            .dilations = how.dilations,
                            .pads_before = how.sliding.before,
                            .pads_after = how.sliding.rounded_after(images.x, reaches),
                            .groups = how.groups,
                            .output = images.encoding_for(output)},
                       {weights, biases});
}

}  // namespace

void build_ConvolutionLayer(Builder& builder, In input, In weights, In biases, Out output,
                            const PadStrideInfo& window, const WeightsInfo& weights_info,
                            const Size2D& dilation, const ActivationLayerInfo& activation,
                            bool fast_math, unsigned int groups) {
  builder.allow_fast_math(fast_math);
  require_plain_weights(weights_info.are_reshaped(), weights_info.weight_format());
  const Images images(builder, input);
  const Term y = convolve(images, filter_of(builder, weights, ohwi_order(images)),
                          {weights, biases, window, spatial(dilation), groups}, output);
  images.write(output, activated(y, activation));
}

Status GEMMConvolutionQueries::has_opt_impl(WeightFormat& expected, const ITensorInfo* input,
                                            const ITensorInfo* weights, const ITensorInfo* biases,
                                            const ITensorInfo* output, const PadStrideInfo& window,
                                            const WeightsInfo& weights_info, const Size2D& dilation,
                                            const ActivationLayerInfo& activation, bool) {
  expected = WeightFormat::UNSPECIFIED;
  return NEGEMMConvolutionLayer::validate(input, weights, biases, output, window, weights_info,
                                          dilation, activation);
}

void build_GEMMConv2d(Builder& builder, In input, In weights, In biases, Out output,
                      const Conv2dInfo& info) {
  build_ConvolutionLayer(builder, input, weights, biases, output, info.conv_info, info.weights_info,
                         info.dilation, info.act_info, info.enable_fast_math, info.num_groups);
}

void build_DirectConvolutionLayer(Builder& builder, In input, In weights, In biases, Out output,
                                  const PadStrideInfo& window,
                                  const ActivationLayerInfo& activation) {
  build_ConvolutionLayer(builder, input, weights, biases, output, window, {}, {1, 1}, activation);
}

void build_WinogradConvolutionLayer(Builder& builder, In input, In weights, In biases, Out output,
                                    const PadStrideInfo& window,
                                    const ActivationLayerInfo& activation, bool) {
  build_DirectConvolutionLayer(builder, input, weights, biases, output, window, activation);
}

void build_FFTConvolutionLayer(Builder& builder, In input, In weights, In biases, Out output,
                               const PadStrideInfo& window, const ActivationLayerInfo& activation,
                               bool) {
  build_DirectConvolutionLayer(builder, input, weights, biases, output, window, activation);
}

void build_DepthwiseConvolutionLayer(Builder& builder, In input, In weights, In biases, Out output,
                                     const PadStrideInfo& window, unsigned int multiplier,
                                     const ActivationLayerInfo& activation,
                                     const Size2D& dilation) {
  const Images images(builder, input);
  const std::int64_t channels = images.x.known_extent(-1);
  const Term planes = filter_of(builder, weights, images.is_first ? Ints{0, 1, 2} : Ints{2, 0, 1});
  require(planes.known_extent(0) == channels * multiplier,
          "{} input channels with a depth multiplier of {} do not suit weights of {} channels",
          channels, multiplier, planes.known_extent(0));
  const Term y = convolve(images, planes.unsqueeze({3}),
                          {weights, biases, window, spatial(dilation), channels}, output);
  images.write(output, activated(y, activation));
}

void build_DeconvolutionLayer(Builder& builder, In input, In weights, In biases, Out output,
                              const PadStrideInfo& window, bool, const WeightsInfo& weights_info) {
  require_plain_weights(weights_info.are_reshaped(), weights_info.weight_format());
  const Images images(builder, input);
  const Term stored = filter_of(builder, weights, ohwi_order(images));
  const Term filter = with_meaning(stored, builder.info(weights, "weights"), 0);
  const Term terms = builder.biases(biases);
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
  const Term y = convolve(volumes, filter_of(builder, weights, {4, 0, 1, 2, 3}),
                          {weights, biases, sliding, spatial(info.dilation)}, output);
  volumes.write(output, activated(y, info.act_info));
}

}  // namespace arm_compute::detail
