#pragma once

#include "arm_compute/detail/function.h"

// Weights are in their input's layout, with the output channels as dimension 3. Whichever method a
// function's name promises, Junco chooses its own.

namespace arm_compute {
namespace detail {

struct ConvolutionQueries {
  static ConvolutionMethod get_convolution_method(const ITensorInfo*, const ITensorInfo*,
                                                  const ITensorInfo*, const PadStrideInfo&,
                                                  const WeightsInfo& = {}, const Size2D& = {1, 1},
                                                  const ActivationLayerInfo& = {}, bool = false) {
    return ConvolutionMethod::GEMM;
  }
};

struct GEMMConvolutionQueries {
  /// As `validate`. It answers WeightFormat::ANY with OHWI, the only fixed format here.
  static Status has_opt_impl(WeightFormat& expected, const ITensorInfo* input,
                             const ITensorInfo* weights, const ITensorInfo* biases,
                             const ITensorInfo* output, const PadStrideInfo& window,
                             const WeightsInfo& weights_info = {}, const Size2D& dilation = {1, 1},
                             const ActivationLayerInfo& activation = {}, bool fast_math = false);
};

}  // namespace detail

JUNCO_ACL_RECIPE(ConvolutionLayer,
                 (In input, In weights, In biases, Out output, const PadStrideInfo& window,
                  const WeightsInfo& weights_info = {}, const Size2D& dilation = {1, 1},
                  const ActivationLayerInfo& activation = {}, bool fast_math = false,
                  unsigned int groups = 1),
                 (input, weights, biases, output, window, weights_info, dilation, activation,
                  fast_math, groups))
JUNCO_ACL_CLASS(ConvolutionLayer, detail::ConvolutionQueries);

JUNCO_ACL_FORM(GEMMConvolutionLayerForm, "GEMMConvolutionLayer",
               (In input, In weights, In biases, Out output, const PadStrideInfo& window,
                const WeightsInfo& weights_info = {}, const Size2D& dilation = {1, 1},
                const ActivationLayerInfo& activation = {}, bool fast_math = false,
                unsigned int groups = 1),
               build_ConvolutionLayer(builder, input, weights, biases, output, window, weights_info,
                                      dilation, activation, fast_math, groups))
JUNCO_ACL_CLASS(GEMMConvolutionLayer, detail::GEMMConvolutionQueries);

JUNCO_ACL_FUNCTION(GEMMConv2d,
                   (In input, In weights, In biases, Out output, const Conv2dInfo& info),
                   (input, weights, biases, output, info));

JUNCO_ACL_FUNCTION(DirectConvolutionLayer,
                   (In input, In weights, In biases, Out output, const PadStrideInfo& window,
                    const ActivationLayerInfo& activation = {}),
                   (input, weights, biases, output, window, activation));

JUNCO_ACL_FUNCTION(WinogradConvolutionLayer,
                   (In input, In weights, In biases, Out output, const PadStrideInfo& window,
                    const ActivationLayerInfo& activation = {}, bool fast_math = false),
                   (input, weights, biases, output, window, activation, fast_math));

JUNCO_ACL_FUNCTION(FFTConvolutionLayer,
                   (In input, In weights, In biases, Out output, const PadStrideInfo& window,
                    const ActivationLayerInfo& activation = {}, bool fast_math = false),
                   (input, weights, biases, output, window, activation, fast_math));

/// The weights have three dimensions, and `multiplier` times the input's channels.
JUNCO_ACL_FUNCTION(DepthwiseConvolutionLayer,
                   (In input, In weights, In biases, Out output, const PadStrideInfo& window,
                    unsigned int multiplier = 1, const ActivationLayerInfo& activation = {},
                    const Size2D& dilation = {1, 1}),
                   (input, weights, biases, output, window, multiplier, activation, dilation));

JUNCO_ACL_FUNCTION(DeconvolutionLayer,
                   (In input, In weights, In biases, Out output, const PadStrideInfo& window,
                    bool fast_math = false, const WeightsInfo& weights_info = {}),
                   (input, weights, biases, output, window, fast_math, weights_info));

/// The weights are (output channels, input channels, width, height, depth).
JUNCO_ACL_FUNCTION(Conv3D, (In input, In weights, In biases, Out output, const Conv3dInfo& info),
                   (input, weights, biases, output, info));

}  // namespace arm_compute
