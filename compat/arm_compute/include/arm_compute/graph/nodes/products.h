#pragma once

#include <utility>

#include "arm_compute/graph/INode.h"

// The inputs of each are the data, the weights and, if it is connected, the bias. Junco chooses its
// own method, whichever a node is given.

namespace arm_compute {
namespace graph {

class ConvolutionLayerNode : public NodeOf<ConvolutionLayerNode, NodeType::ConvolutionLayer> {
 public:
  ConvolutionLayerNode(PadStrideInfo window, unsigned int groups = 1,
                       ConvolutionMethod method = ConvolutionMethod::Default,
                       FastMathHint fast_math = FastMathHint::Disabled,
                       const QuantizationInfo& quantization = {})
      : NodeOf(3, 1, quantization),
        window_(std::move(window)),
        groups_(groups),
        method_(method),
        fast_math_(fast_math) {}

  PadStrideInfo convolution_info() const { return window_; }
  void set_convolution_info(const PadStrideInfo& window) { window_ = window; }
  unsigned int num_groups() const { return groups_; }
  ConvolutionMethod convolution_method() const { return method_; }
  void set_convolution_method(ConvolutionMethod method) { method_ = method; }
  FastMathHint fast_math_hint() const { return fast_math_; }
  void set_fast_math_hint(FastMathHint hint) { fast_math_ = hint; }
  ActivationLayerInfo fused_activation() const { return activation_; }
  void set_fused_activation(const ActivationLayerInfo& activation) { activation_ = activation; }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  PadStrideInfo window_;
  unsigned int groups_;
  ConvolutionMethod method_;
  FastMathHint fast_math_;
  ActivationLayerInfo activation_;
};

class DepthwiseConvolutionLayerNode
    : public NodeOf<DepthwiseConvolutionLayerNode, NodeType::DepthwiseConvolutionLayer> {
 public:
  DepthwiseConvolutionLayerNode(
      PadStrideInfo window, int multiplier = 1,
      DepthwiseConvolutionMethod method = DepthwiseConvolutionMethod::Default,
      const QuantizationInfo& quantization = {})
      : NodeOf(3, 1, quantization),
        window_(std::move(window)),
        multiplier_(multiplier),
        method_(method) {}

  PadStrideInfo convolution_info() const { return window_; }
  void set_convolution_info(const PadStrideInfo& window) { window_ = window; }
  int depth_multiplier() const { return multiplier_; }
  DepthwiseConvolutionMethod depthwise_convolution_method() const { return method_; }
  void set_depthwise_convolution_method(DepthwiseConvolutionMethod method) { method_ = method; }
  ActivationLayerInfo fused_activation() const { return activation_; }
  void set_fused_activation(const ActivationLayerInfo& activation) { activation_ = activation; }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  PadStrideInfo window_;
  int multiplier_;
  DepthwiseConvolutionMethod method_;
  ActivationLayerInfo activation_;
};

// Junco fuses layers in its own graph, so these two are never made. Visitors name them.
class FusedConvolutionBatchNormalizationNode : public ConvolutionLayerNode {
 public:
  virtual float epsilon() const = 0;
};
class FusedDepthwiseConvolutionBatchNormalizationNode : public DepthwiseConvolutionLayerNode {
 public:
  virtual float epsilon() const = 0;
};

class DeconvolutionLayerNode final
    : public NodeOf<DeconvolutionLayerNode, NodeType::DeconvolutionLayer> {
 public:
  DeconvolutionLayerNode(const descriptors::DeconvolutionLayerDescriptor& descriptor)
      : NodeOf(3, 1, descriptor.out_quant_info), window_(descriptor.info) {}

  PadStrideInfo deconvolution_info() const { return window_; }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  PadStrideInfo window_;
};

/// The last dimension of an input of two or four is the batch. All others are summed over.
class FullyConnectedLayerNode final
    : public NodeOf<FullyConnectedLayerNode, NodeType::FullyConnectedLayer> {
 public:
  FullyConnectedLayerNode(unsigned int outputs, const QuantizationInfo& quantization = {},
                          const FullyConnectedLayerInfo& info = {},
                          FastMathHint fast_math = FastMathHint::Disabled)
      : NodeOf(3, 1, quantization), outputs_(outputs), info_(info), fast_math_(fast_math) {}

  static TensorDescriptor compute_weights_descriptor(const TensorDescriptor& input,
                                                     unsigned int outputs,
                                                     const FullyConnectedLayerInfo& info = {},
                                                     const QuantizationInfo& quantization = {});
  static TensorDescriptor compute_output_descriptor(const TensorDescriptor& input,
                                                    unsigned int outputs,
                                                    const QuantizationInfo& quantization = {});

  FullyConnectedLayerInfo info() const { return info_; }
  FastMathHint fast_math_hint() const { return fast_math_; }
  void set_fast_math_hint(FastMathHint hint) { fast_math_ = hint; }
  void set_fused_activation(const ActivationLayerInfo& activation) {
    info_.activation_info = activation;
  }
  void follow_recipe(const RecipeCall& call) const override;
  TensorDescriptor asked_of(size_t output) const override;

 private:
  unsigned int outputs_;
  FullyConnectedLayerInfo info_;
  FastMathHint fast_math_;
};

}  // namespace graph
}  // namespace arm_compute
