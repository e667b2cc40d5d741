#include "arm_compute/graph/nodes/Nodes.h"

#include <numeric>

#include "arm_compute/runtime/CL/CLOnlyFunctions.h"
#include "arm_compute/runtime/CPP/CPPFunctions.h"
#include "arm_compute/runtime/NEON/NEFunctions.h"
#include "arm_compute/src/graph/fragment.hpp"

// The function that each node stands for.

namespace arm_compute::graph {
namespace {

const TensorDescriptor& first_input_of(const INode& node) {
  const Tensor* input = node.num_inputs() > 0 ? node.input(0) : nullptr;
  require(input != nullptr && is_described(input->desc()),
          "input must have a shape and a data type");
  return input->desc();
}

bool has_batches(const TensorShape& shape) {
  return shape.num_dimensions() == 2 || shape.num_dimensions() == 4;
}

}  // namespace

void InputNode::follow_recipe(const RecipeCall& call) const {
  call.builder.info(call.out[0], "it");
}
void ConstNode::follow_recipe(const RecipeCall& call) const {
  call.builder.info(call.out[0], "it");
}
void OutputNode::follow_recipe(const RecipeCall& call) const {
  call.builder.info(call.in[0], "input");
}

TensorDescriptor DummyNode::asked_of(size_t) const {
  return TensorDescriptor(first_input_of(*this)).set_shape(asked_.shape);
}

void DummyNode::follow_recipe(const RecipeCall& call) const {
  const ITensorInfo& zeros = call.builder.info(call.out[0], "output");
  build_Fill(call.builder, call.out[0],
             PixelValue(0, zeros.data_type(), zeros.quantization_info()));
}

void PrintLayerNode::follow_recipe(const RecipeCall& call) const {
  build_Copy(call.builder, call.in[0], call.out[0]);
}

void ConvolutionLayerNode::follow_recipe(const RecipeCall& call) const {
  build_ConvolutionLayer(call.builder, call.in[0], call.in[1], call.in[2], call.out[0], window_, {},
                         {1, 1}, activation_, fast_math_ == FastMathHint::Enabled, groups_);
}

void DepthwiseConvolutionLayerNode::follow_recipe(const RecipeCall& call) const {
  build_DepthwiseConvolutionLayer(call.builder, call.in[0], call.in[1], call.in[2], call.out[0],
                                  window_, multiplier_, activation_);
}

void DeconvolutionLayerNode::follow_recipe(const RecipeCall& call) const {
  build_DeconvolutionLayer(call.builder, call.in[0], call.in[1], call.in[2], call.out[0], window_);
}

TensorDescriptor FullyConnectedLayerNode::compute_weights_descriptor(
    const TensorDescriptor& input, unsigned int outputs, const FullyConnectedLayerInfo& info,
    const QuantizationInfo& quantization) {
  const size_t inputs = input.shape.total_size_lower(input.shape.num_dimensions() -
                                                     (has_batches(input.shape) ? 1 : 0));
  return {info.transpose_weights ? TensorShape(inputs, outputs) : TensorShape(outputs, inputs),
          input.data_type, quantization.empty() ? input.quant_info : quantization, input.layout};
}

TensorDescriptor FullyConnectedLayerNode::compute_output_descriptor(
    const TensorDescriptor& input, unsigned int outputs, const QuantizationInfo& quantization) {
  const size_t batches = input.shape[input.shape.num_dimensions() > 2 ? 3 : 1];
  return {TensorShape(outputs, batches), input.data_type,
          quantization.empty() ? input.quant_info : quantization, input.layout};
}

TensorDescriptor FullyConnectedLayerNode::asked_of(size_t) const {
  return compute_output_descriptor(first_input_of(*this), outputs_, asked_.quant_info);
}

void FullyConnectedLayerNode::follow_recipe(const RecipeCall& call) const {
  FullyConnectedLayerInfo hinted = info_;
  hinted.enable_fast_math = fast_math_ == FastMathHint::Enabled;
  build_FullyConnectedLayer(call.builder, call.in[0], call.in[1], call.in[2], call.out[0], hinted);
}

void ActivationLayerNode::follow_recipe(const RecipeCall& call) const {
  build_ActivationLayer(call.builder, call.in[0], call.out[0], activation_);
}

void EltwiseLayerNode::follow_recipe(const RecipeCall& call) const {
  const auto with = [&](auto recipe, auto... settings) {
    recipe(call.builder, call.in[0], call.in[1], call.out[0], settings..., fused_activation());
  };
  switch (eltwise_operation()) {
    case EltwiseOperation::Add: return with(detail::build_ArithmeticAddition, convert_policy());
    case EltwiseOperation::Sub: return with(detail::build_ArithmeticSubtraction, convert_policy());
    case EltwiseOperation::Mul:
      return with(detail::build_PixelWiseMultiplication, 1.0F, convert_policy(), rounding_policy());
    case EltwiseOperation::Max: return with(detail::build_ElementwiseMax);
    case EltwiseOperation::Div: return with(detail::build_ElementwiseDivision);
    case EltwiseOperation::Min: return with(detail::build_ElementwiseMin);
  }
  throw std::runtime_error("there is no such operation");
}

void UnaryEltwiseLayerNode::follow_recipe(const RecipeCall& call) const {
  build_unary(call.builder, call.in[0], call.out[0], ElementWiseUnary::EXP);
}

void PReluLayerNode::follow_recipe(const RecipeCall& call) const {
  build_PReluLayer(call.builder, call.in[0], call.in[1], call.out[0]);
}

void BatchNormalizationLayerNode::follow_recipe(const RecipeCall& call) const {
  build_BatchNormalizationLayer(call.builder, call.in[0], call.out[0], call.in[1], call.in[2],
                                call.in[3], call.in[4], epsilon_, activation_);
}

void NormalizePlanarYUVLayerNode::follow_recipe(const RecipeCall& call) const {
  build_NormalizePlanarYUVLayer(call.builder, call.in[0], call.out[0], call.in[1], call.in[2]);
}

void NormalizationLayerNode::follow_recipe(const RecipeCall& call) const {
  build_NormalizationLayer(call.builder, call.in[0], call.out[0], info_);
}

void L2NormalizeLayerNode::follow_recipe(const RecipeCall& call) const {
  build_L2NormalizeLayer(call.builder, call.in[0], call.out[0], axis_, epsilon_);
}

void SoftmaxLayerNode::follow_recipe(const RecipeCall& call) const {
  build_softmax(call.builder, call.in[0], call.out[0], beta_, 0, false);
}

void PoolingLayerNode::follow_recipe(const RecipeCall& call) const {
  build_PoolingLayer(call.builder, call.in[0], call.out[0], info_);
}

void ReductionLayerNode::follow_recipe(const RecipeCall& call) const {
  build_ReductionOperation(call.builder, call.in[0], call.out[0], axis_, operation_, keep_dims_);
}

void ArgMinMaxLayerNode::follow_recipe(const RecipeCall& call) const {
  build_ArgMinMaxLayer(call.builder, call.in[0], static_cast<int>(axis_), call.out[0], operation_);
}

TensorDescriptor ResizeLayerNode::asked_of(size_t) const {
  TensorDescriptor output = first_input_of(*this);
  const auto scale = [&](DataLayoutDimension dimension, float factor) {
    const size_t index = get_dimension_idx(output.layout, dimension);
    const float extent = static_cast<float>(output.shape[index]) * factor;
    require(extent >= 1 && extent < 0x1p31F, "a scale of {} makes an extent of {}", factor, extent);
    output.shape.set(index, static_cast<size_t>(extent));
  };
  scale(DataLayoutDimension::WIDTH, scales_.first);
  scale(DataLayoutDimension::HEIGHT, scales_.second);
  return output;
}

void ResizeLayerNode::follow_recipe(const RecipeCall& call) const {
  build_Scale(call.builder, call.in[0], call.out[0], {policy_, BorderMode::CONSTANT});
}

void QuantizationLayerNode::follow_recipe(const RecipeCall& call) const {
  build_QuantizationLayer(call.builder, call.in[0], call.out[0]);
}

void DequantizationLayerNode::follow_recipe(const RecipeCall& call) const {
  build_DequantizationLayer(call.builder, call.in[0], call.out[0]);
}

void ReshapeLayerNode::follow_recipe(const RecipeCall& call) const {
  build_ReshapeLayer(call.builder, call.in[0], call.out[0]);
}

void FlattenLayerNode::follow_recipe(const RecipeCall& call) const {
  build_FlattenLayer(call.builder, call.in[0], call.out[0]);
}

TensorDescriptor PermuteLayerNode::asked_of(size_t) const {
  TensorDescriptor output = TensorDescriptor(asked_).set_shape(first_input_of(*this).shape);
  permute(output.shape, order_);
  return output;
}

void PermuteLayerNode::follow_recipe(const RecipeCall& call) const {
  build_Permute(call.builder, call.in[0], call.out[0], order_);
}

void PadLayerNode::follow_recipe(const RecipeCall& call) const {
  // An F16 tensor is F32 in the model, and the value's bits must follow.
  const bool is_widened = first_input_of(*this).data_type != call.in[0]->info()->data_type();
  build_PadLayer(call.builder, call.in[0], call.out[0], pads_,
                 is_widened ? PixelValue(static_cast<float>(value_.get<half>())) : value_);
}

void ConcatenateLayerNode::follow_recipe(const RecipeCall& call) const {
  build_ConcatenateLayer(call.builder, call.in, call.out[0],
                         get_dimension_idx(first_input_of(*this).layout, axis_));
}

void StackLayerNode::follow_recipe(const RecipeCall& call) const {
  build_StackLayer(call.builder, call.in, axis_, call.out[0]);
}

TensorDescriptor SplitLayerNode::asked_of(size_t output) const {
  if (sizes_.empty()) return asked_;
  require(sizes_.size() == num_outputs(), "{} sizes cannot make {} parts", sizes_.size(),
          num_outputs());
  TensorDescriptor part = first_input_of(*this);
  const int dimension = detail::dimension_of(axis_, part.shape.num_dimensions());
  const auto all = static_cast<std::int64_t>(part.shape[dimension]);
  const std::int64_t others = std::accumulate(sizes_.begin(), sizes_.end(), std::int64_t{1});
  const std::int64_t extent = sizes_[output] == -1 ? all - others : sizes_[output];
  require(extent > 0, "part {} would have an extent of {}", output, extent);
  part.shape.set(dimension, extent);
  return part;
}

void SplitLayerNode::follow_recipe(const RecipeCall& call) const {
  build_Split(call.builder, call.in[0], call.out,
              detail::dimension_of(axis_, first_input_of(*this).shape.num_dimensions()));
}

void SliceLayerNode::follow_recipe(const RecipeCall& call) const {
  build_Slice(call.builder, call.in[0], call.out[0], starts_, ends_);
}

void StridedSliceLayerNode::follow_recipe(const RecipeCall& call) const {
  build_StridedSlice(call.builder, call.in[0], call.out[0], starts_, ends_, strides_,
                     masks_.begin_mask(), masks_.end_mask(), masks_.shrink_axis_mask());
}

void ChannelShuffleLayerNode::follow_recipe(const RecipeCall& call) const {
  build_ChannelShuffleLayer(call.builder, call.in[0], call.out[0], groups_);
}

void DepthToSpaceLayerNode::follow_recipe(const RecipeCall& call) const {
  build_DepthToSpaceLayer(call.builder, call.in[0], call.out[0], block_);
}

void ReorgLayerNode::follow_recipe(const RecipeCall& call) const {
  build_ReorgLayer(call.builder, call.in[0], call.out[0], stride_);
}

void PriorBoxLayerNode::follow_recipe(const RecipeCall& call) const {
  build_PriorBoxLayer(call.builder, call.in[0], call.in[1], call.out[0], info_);
}

void DetectionOutputLayerNode::follow_recipe(const RecipeCall& call) const {
  build_detection_output(call.builder, call.in[0], call.in[1], call.in[2], call.out[0], call.rows,
                         info_);
}

void DetectionPostProcessLayerNode::follow_recipe(const RecipeCall& call) const {
  build_DetectionPostProcessLayer(call.builder, call.in[0], call.in[1], call.in[2], call.out[0],
                                  call.out[1], call.out[2], call.out[3], info_);
}

void BoundingBoxTransformLayerNode::follow_recipe(const RecipeCall& call) const {
  build_BoundingBoxTransform(call.builder, call.in[0], call.out[0], call.in[1], info_);
}

TensorDescriptor GenerateProposalsLayerNode::asked_of(size_t output) const {
  const size_t candidates = first_input_of(*this).shape.total_size();
  const TensorShape shapes[] = {{5U, candidates}, {candidates}, {1U}};
  return TensorDescriptor(asked_).set_shape(shapes[output]);
}

void GenerateProposalsLayerNode::follow_recipe(const RecipeCall& call) const {
  build_GenerateProposalsLayer(call.builder, call.in[0], call.in[1], call.in[2], call.out[0],
                               call.out[1], call.out[2], info_);
}

void ROIAlignLayerNode::follow_recipe(const RecipeCall& call) const {
  build_ROIAlignLayer(call.builder, call.in[0], call.in[1], call.out[0], info_);
}

}  // namespace arm_compute::graph
