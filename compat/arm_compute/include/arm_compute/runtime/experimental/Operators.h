#pragma once

#include "arm_compute/detail/operator.h"
#include "arm_compute/runtime/NEON/NEFunctions.h"

// Each operator does what the function of its recipe does.

#define JUNCO_ACL_IN_PLACE_SLOTS \
  JUNCO_ACL_SLOT(SRC, input), JUNCO_ACL_SLOT(DST, output != nullptr ? output : input)
#define JUNCO_ACL_PRODUCT_SLOTS                                                 \
  JUNCO_ACL_SLOT(SRC_0, a), JUNCO_ACL_SLOT(SRC_1, b), JUNCO_ACL_SLOT(SRC_2, c), \
      JUNCO_ACL_SLOT(DST, output)

namespace arm_compute {
namespace detail {

struct GemmOperatorQueries {
  static Status has_opt_impl(WeightFormat& expected, const ITensorInfo* a, const ITensorInfo* b,
                             const ITensorInfo* c, const ITensorInfo* output,
                             const GEMMInfo& info = {}) {
    return GEMMQueries::has_opt_impl(expected, a, b, c, output, 1, 1, info);
  }
};

}  // namespace detail

// These work in place, on ACL_SRC, if they are configured with no output and the pack has none.
JUNCO_ACL_OPERATOR(Activation, (In input, Out output, const ActivationLayerInfo& activation),
                   build_ActivationLayer(builder, JUNCO_ACL_IN_PLACE_SLOTS, activation))
JUNCO_ACL_OPERATOR(MeanStdDevNormalization, (In input, Out output = nullptr, float epsilon = 1e-8F),
                   build_MeanStdDevNormalizationLayer(builder, JUNCO_ACL_IN_PLACE_SLOTS, epsilon))

JUNCO_ACL_OPERATOR(Quantize, (In input, Out output),
                   build_QuantizationLayer(builder, JUNCO_ACL_UNARY_SLOTS))
JUNCO_ACL_OPERATOR(Dequantize, (In input, Out output),
                   build_DequantizationLayer(builder, JUNCO_ACL_UNARY_SLOTS))
JUNCO_ACL_OPERATOR(Transpose, (In input, Out output),
                   build_Transpose(builder, JUNCO_ACL_UNARY_SLOTS))
JUNCO_ACL_OPERATOR(Softmax,
                   (In input, Out output, float beta = 1, int32_t axis = 0, bool is_log = false),
                   build_softmax(builder, JUNCO_ACL_UNARY_SLOTS, beta, axis, is_log))
JUNCO_ACL_OPERATOR(Pool2d,
                   (In input, Out output, const PoolingLayerInfo& info, Out indices = nullptr),
                   build_PoolingLayer(builder, JUNCO_ACL_UNARY_SLOTS, info,
                                      JUNCO_ACL_SLOT(DST_1, indices)))

JUNCO_ACL_OPERATOR(Add,
                   (In a, In b, Out output, ConvertPolicy overflow,
                    const ActivationLayerInfo& activation = {}),
                   build_ArithmeticAddition(builder, JUNCO_ACL_BINARY_SLOTS, overflow, activation))
JUNCO_ACL_OPERATOR(Sub,
                   (In a, In b, Out output, ConvertPolicy overflow,
                    const ActivationLayerInfo& activation = {}),
                   build_ArithmeticSubtraction(builder, JUNCO_ACL_BINARY_SLOTS, overflow,
                                               activation))
JUNCO_ACL_OPERATOR(Mul,
                   (In a, In b, Out output, float scale, ConvertPolicy overflow,
                    RoundingPolicy rounding, const ActivationLayerInfo& activation = {}),
                   build_PixelWiseMultiplication(builder, JUNCO_ACL_BINARY_SLOTS, scale, overflow,
                                                 rounding, activation))
JUNCO_ACL_OPERATOR(ElementwiseDivision, (In a, In b, Out output),
                   build_ElementwiseDivision(builder, JUNCO_ACL_BINARY_SLOTS))
JUNCO_ACL_OPERATOR(ElementwiseMax, (In a, In b, Out output),
                   build_ElementwiseMax(builder, JUNCO_ACL_BINARY_SLOTS))
JUNCO_ACL_OPERATOR(ElementwiseMin, (In a, In b, Out output),
                   build_ElementwiseMin(builder, JUNCO_ACL_BINARY_SLOTS))
JUNCO_ACL_OPERATOR(PRelu, (In a, In b, Out output),
                   build_PReluLayer(builder, JUNCO_ACL_BINARY_SLOTS))

// From here on, `a` is the input, `b` the weights and `c` the biases, which may be null.

JUNCO_ACL_OPERATOR_CLASS(Gemm, detail::GemmOperatorQueries,
                         (In a, In b, In c, Out output, float alpha, float beta,
                          const GEMMInfo& info = {}),
                         build_GEMM(builder, JUNCO_ACL_PRODUCT_SLOTS, alpha, beta, info))
JUNCO_ACL_OPERATOR_FORM(GemmAssemblyDispatch,
                        (In a, In b, In c, Out output, const GEMMInfo& info = {}),
                        build_GEMM(builder, JUNCO_ACL_PRODUCT_SLOTS, 1, 1, info))
JUNCO_ACL_OPERATOR(GEMMLowp, (In a, In b, In c, Out output, const GEMMInfo& info = {}),
                   build_GEMMLowpMatrixMultiplyCore(builder, JUNCO_ACL_PRODUCT_SLOTS, info))
JUNCO_ACL_OPERATOR_CLASS(FullyConnected, detail::FullyConnectedQueries,
                         (In a, In b, In c, Out output, const FullyConnectedLayerInfo& info = {},
                          const WeightsInfo& weights_info = {}),
                         build_FullyConnectedLayer(builder, JUNCO_ACL_PRODUCT_SLOTS, info,
                                                   weights_info))

JUNCO_ACL_OPERATOR_CLASS(GemmConv2d, detail::GEMMConvolutionQueries,
                         (In a, In b, In c, Out output, const PadStrideInfo& window,
                          const WeightsInfo& weights_info = {}, const Size2D& dilation = {1, 1},
                          const ActivationLayerInfo& activation = {}, bool fast_math = false,
                          unsigned int groups = 1),
                         build_ConvolutionLayer(builder, JUNCO_ACL_PRODUCT_SLOTS, window,
                                                weights_info, dilation, activation, fast_math,
                                                groups))
JUNCO_ACL_OPERATOR(GemmDirectConv2d, (In a, In b, In c, Out output, const Conv2dInfo& info),
                   build_GEMMConv2d(builder, JUNCO_ACL_PRODUCT_SLOTS, info))
JUNCO_ACL_OPERATOR(WinogradConv2d,
                   (In a, In b, In c, Out output, const PadStrideInfo& window,
                    const ActivationLayerInfo& activation = {}, bool fast_math = false),
                   build_WinogradConvolutionLayer(builder, JUNCO_ACL_PRODUCT_SLOTS, window,
                                                  activation, fast_math))
JUNCO_ACL_OPERATOR(DepthwiseConv2d,
                   (In a, In b, In c, Out output, const PadStrideInfo& window,
                    unsigned int multiplier = 1, const ActivationLayerInfo& activation = {},
                    const Size2D& dilation = {1, 1}),
                   build_DepthwiseConvolutionLayer(builder, JUNCO_ACL_PRODUCT_SLOTS, window,
                                                   multiplier, activation, dilation))

namespace experimental {
namespace op {
namespace ll {

class CpuGemmAssemblyDispatch
    : public detail::on_operands::GemmAssemblyDispatchOperator<detail::CpuOperator>,
      public detail::GemmOperatorQueries {
 public:
  /// Any can be fused.
  static bool is_activation_supported(const ActivationLayerInfo& activation) {
    return activation.enabled();
  }
  bool has_stateless_impl() const { return true; }
};

}  // namespace ll
}  // namespace op
}  // namespace experimental
}  // namespace arm_compute

#undef JUNCO_ACL_IN_PLACE_SLOTS
#undef JUNCO_ACL_PRODUCT_SLOTS
