#pragma once

#include "arm_compute/detail/function.h"

// A matrix has the shape (columns, rows). Further dimensions are batches.

namespace arm_compute {
namespace detail {

// `has_opt_impl` is `validate`. It answers WeightFormat::ANY with OHWI, the only fixed format here.

struct GEMMQueries {
  static Status has_opt_impl(WeightFormat& expected, const ITensorInfo* a, const ITensorInfo* b,
                             const ITensorInfo* c, const ITensorInfo* output, float alpha,
                             float beta, const GEMMInfo& info = {});
};

struct FullyConnectedQueries {
  static Status has_opt_impl(WeightFormat& expected, const ITensorInfo* input,
                             const ITensorInfo* weights, const ITensorInfo* biases,
                             const ITensorInfo* output, const FullyConnectedLayerInfo& info,
                             const WeightsInfo& weights_info);
};

}  // namespace detail

/// `alpha * a * b + beta * c`. By default `b` counts as constant weights.
JUNCO_ACL_RECIPE(GEMM,
                 (In a, In b, In c, Out output, float alpha, float beta, const GEMMInfo& info = {}),
                 (a, b, c, output, alpha, beta, info))
JUNCO_ACL_CLASS(GEMM, detail::GEMMQueries);

/// `(a + a's offset) * (b + b's offset) + c`: unlike elsewhere, the offsets are added.
JUNCO_ACL_FUNCTION(GEMMLowpMatrixMultiplyCore,
                   (In a, In b, In c, Out output, const GEMMInfo& info = {}),
                   (a, b, c, output, info));

JUNCO_ACL_FUNCTION(GEMMLowpOutputStage,
                   (In input, In biases, Out output, const GEMMLowpOutputStageInfo& stage),
                   (input, biases, output, stage));

/// Reads both factors on every run.
JUNCO_ACL_FUNCTION(MatMul,
                   (In lhs, In rhs, Out output, const MatMulInfo& info,
                    const CpuMatMulSettings& settings, const ActivationLayerInfo& activation = {}),
                   (lhs, rhs, output, info, settings, activation));

/// The weights are (inputs, outputs), or the reverse without `transpose_weights`. The inputs are
/// dimension 0, or the three dimensions of an image.
JUNCO_ACL_RECIPE(FullyConnectedLayer,
                 (In input, In weights, In biases, Out output,
                  const FullyConnectedLayerInfo& info = {}, const WeightsInfo& weights_info = {}),
                 (input, weights, biases, output, info, weights_info))
JUNCO_ACL_CLASS(FullyConnectedLayer, detail::FullyConnectedQueries);

/// Reorders weights (outputs, inputs) for an `image` in the layout that they were not trained in.
JUNCO_ACL_FUNCTION(ConvertFullyConnectedWeights,
                   (In input, Out output, const TensorShape& image, DataLayout trained_layout),
                   (input, output, image, trained_layout));

/// Cuts a matrix into the blocks of a weight format, filling up with zeros.
JUNCO_ACL_FUNCTION(ReorderLayer,
                   (In input, Out output, WeightFormat from, WeightFormat to,
                    bool transpose = true),
                   (input, output, from, to, transpose));

}  // namespace arm_compute
