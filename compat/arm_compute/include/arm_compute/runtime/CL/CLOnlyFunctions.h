#pragma once

#include "arm_compute/core/Window.h"
#include "arm_compute/detail/convolution.h"
#include "arm_compute/runtime/CPP/CPPFunctions.h"

// The CL functions that have no NE twin.

namespace arm_compute {
namespace detail {

/// A copy of a window that is passed by its address, or null.
struct OptionalWindow {
  OptionalWindow(const Window* given = nullptr)
      : is_given(given != nullptr), window(is_given ? *given : Window()) {}

  bool is_given;
  Window window;
};

}  // namespace detail

/// Copies the pixels from `first` through `last` of one NHWC image, as F32. They may run backwards.
/// With a `target`, they fill that part of the output, and the rest stays as it is.
JUNCO_ACL_RECIPE(Crop,
                 (In input, Out output, Coordinates2D first, Coordinates2D last, uint32_t image,
                  float outside = 0, const OptionalWindow& target = {}),
                 (input, output, first, last, image, outside, target))

/// `(input - mean) / deviation`, with a value of each for each channel.
JUNCO_ACL_RECIPE(NormalizePlanarYUVLayer, (In input, Out output, In mean, In deviation),
                 (input, output, mean, deviation))

JUNCO_ACL_FORM(DeconvolutionLayerUpsampleForm, "DeconvolutionLayerUpsample",
               (In input, Out output, const PadStrideInfo& window),
               build_Upsample(builder, input, output, window))

JUNCO_ACL_FORM(DirectDeconvolutionLayerForm, "DirectDeconvolutionLayer",
               (In input, In weights, In biases, Out output, const PadStrideInfo& window,
                const WeightsInfo& weights_info = {}),
               build_DeconvolutionLayer(builder, input, weights, biases, output, window, false,
                                        weights_info))

JUNCO_ACL_FORM(GEMMDeconvolutionLayerForm, "GEMMDeconvolutionLayer",
               (In input, In weights, In biases, Out output, const PadStrideInfo& window),
               build_DeconvolutionLayer(builder, input, weights, biases, output, window, false, {}))

JUNCO_ACL_FORM(IndirectConvolutionLayerForm, "IndirectConvolutionLayer",
               (In input, In weights, In biases, Out output, const PadStrideInfo& window,
                const ActivationLayerInfo& activation = {}),
               build_DirectConvolutionLayer(builder, input, weights, biases, output, window,
                                            activation))

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define JUNCO_ACL_CL_ONLY(Name)                                                                \
  JUNCO_ACL_TARGET_CLASS(CL##Name,                                                             \
                         detail::OnDevice<detail::on_tensors::Name##Form<detail::ClFunction>>, \
                         detail::NoQueries)

JUNCO_ACL_CL_ONLY(Crop);
JUNCO_ACL_CL_ONLY(DeconvolutionLayerUpsample);
JUNCO_ACL_CL_ONLY(DirectDeconvolutionLayer);
JUNCO_ACL_CL_ONLY(GEMMDeconvolutionLayer);
JUNCO_ACL_CL_ONLY(IndirectConvolutionLayer);
JUNCO_ACL_CL_ONLY(NormalizePlanarYUVLayer);

}  // namespace arm_compute
