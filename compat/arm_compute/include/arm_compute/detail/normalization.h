#pragma once

#include "arm_compute/detail/function.h"

// A function whose input is `Out` works in place when its output is null.

namespace arm_compute {

JUNCO_ACL_FUNCTION(BatchNormalizationLayer,
                   (Out input, Out output, In mean, In variance, In beta = {}, In gamma = {},
                    float epsilon = 0.001F, const ActivationLayerInfo& activation = {}),
                   (input, output, mean, variance, beta, gamma, epsilon, activation));

/// Folds a batch normalization into a convolution. A null output replaces its input.
JUNCO_ACL_FUNCTION(FuseBatchNormalization,
                   (In weights, In mean, In variance, Out fused_weights, Out fused_biases,
                    In biases = {}, In beta = {}, In gamma = {}, float epsilon = 0.001F,
                    FuseBatchNormalizationType type = FuseBatchNormalizationType::CONVOLUTION),
                   (weights, mean, variance, fused_weights, fused_biases, biases, beta, gamma,
                    epsilon, type));

JUNCO_ACL_FUNCTION(InstanceNormalizationLayer,
                   (Out input, Out output, float gamma = 1, float beta = 0, float epsilon = 1e-12F),
                   (input, output, gamma, beta, epsilon));

/// A negative axis counts back from 3, whatever the rank.
JUNCO_ACL_FUNCTION(L2NormalizeLayer, (In input, Out output, int axis, float epsilon = 1e-6F),
                   (input, output, axis, epsilon));

/// Normalizes along dimension 0.
JUNCO_ACL_FUNCTION(MeanStdDevNormalizationLayer,
                   (Out input, Out output = {}, float epsilon = 1e-8F), (input, output, epsilon));

JUNCO_ACL_FUNCTION(NormalizationLayer, (In input, Out output, const NormalizationLayerInfo& info),
                   (input, output, info));

namespace detail {
void build_softmax(Builder& builder, In input, Out output, float beta, int32_t axis, bool is_log);
}
JUNCO_ACL_FORM(SoftmaxForm, Base::setting() ? "LogSoftmaxLayer" : "SoftmaxLayer",
               (In input, Out output, float beta = 1, int32_t axis = 0),
               build_softmax(builder, input, output, beta, axis, Base::setting()))

JUNCO_ACL_TEMPLATE(SoftmaxLayerGeneric, SoftmaxForm, bool, = false);
JUNCO_ACL_INSTANCE(SoftmaxLayer, SoftmaxLayerGeneric, false);
JUNCO_ACL_INSTANCE(LogSoftmaxLayer, SoftmaxLayerGeneric, true);

}  // namespace arm_compute
