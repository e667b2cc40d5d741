#pragma once

#include <utility>

#include "arm_compute/graph/INode.h"

// Elementwise layers, normalizations, reductions and conversions.

namespace arm_compute {
namespace graph {

class ActivationLayerNode final : public NodeOf<ActivationLayerNode, NodeType::ActivationLayer> {
 public:
  ActivationLayerNode(const ActivationLayerInfo& activation,
                      const QuantizationInfo& quantization = {})
      : NodeOf(1, 1, quantization), activation_(activation) {}

  ActivationLayerInfo activation_info() const { return activation_; }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  ActivationLayerInfo activation_;
};

class EltwiseLayerNode final : public NodeOf<EltwiseLayerNode, NodeType::EltwiseLayer> {
 public:
  EltwiseLayerNode(const descriptors::EltwiseLayerDescriptor& descriptor)
      : NodeOf(2, 1, descriptor.out_quant_info), descriptor_(descriptor) {}

  EltwiseOperation eltwise_operation() const { return descriptor_.op; }
  ConvertPolicy convert_policy() const { return descriptor_.c_policy; }
  RoundingPolicy rounding_policy() const { return descriptor_.r_policy; }
  QuantizationInfo output_quant_info() const { return descriptor_.out_quant_info; }
  ActivationLayerInfo fused_activation() const { return descriptor_.fused_activation; }
  void set_fused_activation(const ActivationLayerInfo& activation) {
    descriptor_.fused_activation = activation;
  }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  descriptors::EltwiseLayerDescriptor descriptor_;
};

/// As in Compute Library, a fused activation is kept and not applied.
class UnaryEltwiseLayerNode final
    : public NodeOf<UnaryEltwiseLayerNode, NodeType::UnaryEltwiseLayer> {
 public:
  UnaryEltwiseLayerNode(const descriptors::UnaryEltwiseLayerDescriptor& descriptor)
      : NodeOf(1, 1, descriptor.out_quant_info), descriptor_(descriptor) {}

  descriptors::UnaryEltwiseLayerDescriptor eltwise_descriptor() const { return descriptor_; }
  void set_fused_activation(const ActivationLayerInfo& activation) {
    descriptor_.fused_activation = activation;
  }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  descriptors::UnaryEltwiseLayerDescriptor descriptor_;
};

/// (input, slopes).
class PReluLayerNode final : public NodeOf<PReluLayerNode, NodeType::PReluLayer> {
 public:
  PReluLayerNode() : NodeOf(2) {}
  void follow_recipe(const RecipeCall& call) const override;
};

/// (input, mean, variance, [beta], [gamma]).
class BatchNormalizationLayerNode final
    : public NodeOf<BatchNormalizationLayerNode, NodeType::BatchNormalizationLayer> {
 public:
  BatchNormalizationLayerNode(float epsilon = 1, const ActivationLayerInfo& activation = {})
      : NodeOf(5), epsilon_(epsilon), activation_(activation) {}

  float epsilon() const { return epsilon_; }
  ActivationLayerInfo fused_activation() const { return activation_; }
  void set_fused_activation(const ActivationLayerInfo& activation) { activation_ = activation; }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  float epsilon_;
  ActivationLayerInfo activation_;
};

/// (input, mean, standard deviation), with an entry for each channel in the last two.
class NormalizePlanarYUVLayerNode final
    : public NodeOf<NormalizePlanarYUVLayerNode, NodeType::NormalizePlanarYUVLayer> {
 public:
  NormalizePlanarYUVLayerNode() : NodeOf(3) {}
  void follow_recipe(const RecipeCall& call) const override;
};

class NormalizationLayerNode final
    : public NodeOf<NormalizationLayerNode, NodeType::NormalizationLayer> {
 public:
  NormalizationLayerNode(const NormalizationLayerInfo& info) : info_(info) {}

  NormalizationLayerInfo normalization_info() const { return info_; }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  NormalizationLayerInfo info_;
};

class L2NormalizeLayerNode final : public NodeOf<L2NormalizeLayerNode, NodeType::L2NormalizeLayer> {
 public:
  L2NormalizeLayerNode(int axis = 0, float epsilon = 1e-12F) : axis_(axis), epsilon_(epsilon) {}

  int axis() const { return axis_; }
  float epsilon() const { return epsilon_; }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  int axis_;
  float epsilon_;
};

/// Along dimension 0.
class SoftmaxLayerNode final : public NodeOf<SoftmaxLayerNode, NodeType::SoftmaxLayer> {
 public:
  SoftmaxLayerNode(float beta = 1) : beta_(beta) {}

  float beta() const { return beta_; }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  float beta_;
};

class PoolingLayerNode final : public NodeOf<PoolingLayerNode, NodeType::PoolingLayer> {
 public:
  PoolingLayerNode(PoolingLayerInfo info) : info_(std::move(info)) {}

  PoolingLayerInfo pooling_info() const { return info_; }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  PoolingLayerInfo info_;
};

class ReductionLayerNode final
    : public NodeOf<ReductionLayerNode, NodeType::ReductionOperationLayer> {
 public:
  ReductionLayerNode(ReductionOperation operation, unsigned int axis, bool keep_dims = true)
      : operation_(operation), axis_(axis), keep_dims_(keep_dims) {}

  ReductionOperation op() const { return operation_; }
  unsigned int axis() const { return axis_; }
  bool keep_dims() const { return keep_dims_; }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  ReductionOperation operation_;
  unsigned int axis_;
  bool keep_dims_;
};

/// The indices are S32 unless `type` says otherwise.
class ArgMinMaxLayerNode final : public NodeOf<ArgMinMaxLayerNode, NodeType::ArgMinMaxLayer> {
 public:
  ArgMinMaxLayerNode(ReductionOperation operation, unsigned int axis,
                     DataType type = DataType::UNKNOWN, const QuantizationInfo& quantization = {})
      : NodeOf(1, 1, quantization), operation_(operation), axis_(axis) {
    asked_.data_type = type;
  }

  ReductionOperation reduction_operation() const { return operation_; }
  unsigned int axis() const { return axis_; }
  DataType out_data_type() const { return asked_.data_type; }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  ReductionOperation operation_;
  unsigned int axis_;
};

/// The scaled width and height are rounded down.
class ResizeLayerNode final : public NodeOf<ResizeLayerNode, NodeType::ResizeLayer> {
 public:
  ResizeLayerNode(InterpolationPolicy policy, float width_scale, float height_scale)
      : policy_(policy), scales_(width_scale, height_scale) {}

  InterpolationPolicy policy() const { return policy_; }
  std::pair<float, float> scaling_factor() const { return scales_; }
  void follow_recipe(const RecipeCall& call) const override;
  TensorDescriptor asked_of(size_t output) const override;

 private:
  InterpolationPolicy policy_;
  std::pair<float, float> scales_;
};

class QuantizationLayerNode final
    : public NodeOf<QuantizationLayerNode, NodeType::QuantizationLayer> {
 public:
  QuantizationLayerNode(const QuantizationInfo& quantization, DataType type = DataType::QASYMM8)
      : NodeOf(1, 1, quantization) {
    asked_.data_type = type;
  }
  void follow_recipe(const RecipeCall& call) const override;
};

/// To F32.
class DequantizationLayerNode final
    : public NodeOf<DequantizationLayerNode, NodeType::DequantizationLayer> {
 public:
  void follow_recipe(const RecipeCall& call) const override;
};

}  // namespace graph
}  // namespace arm_compute
