#include "arm_compute/graph/frontend/Layers.h"

#include <memory>

namespace arm_compute::graph::frontend {
namespace {

// A layer's arguments wait until it is added to a stream. Three kinds are resolved only then.

/// Becomes an output of the stream's tail.
struct Tail {
  size_t output = 0;
};
NodeIdxPair resolved(const Tail& tail, IStream& stream) {
  return {stream.tail_node(), tail.output};
}

/// A field of StreamHints becomes its value in the stream.
template <class Hint>
Hint resolved(Hint StreamHints::*field, IStream& stream) {
  return stream.hints().*field;
}

/// An accessor waits in a box, since a std::function must be copyable. It leaves the box once.
using Box = std::shared_ptr<ITensorAccessorUPtr>;
Box boxed(ITensorAccessorUPtr& accessor) {
  return std::make_shared<ITensorAccessorUPtr>(std::move(accessor));
}
ITensorAccessorUPtr resolved(const Box& box, IStream&) { return std::move(*box); }

template <class Plain>
const Plain& resolved(const Plain& argument, IStream&) {
  return argument;
}

template <class Function, class... Arguments>
DeferredLayer::Call deferred(Function add, const Arguments&... arguments) {
  return [=](IStream& stream, const NodeParams& params) {
    return add(stream.graph(), params, resolved(arguments, stream)...);
  };
}

NodeIdxPair end_of(const SubStream& branch) { return {branch.tail_node(), 0}; }

template <class Function, class Setting>
DeferredLayer::Call joining(Function add, const Setting& setting,
                            const std::vector<NodeID>& tails) {
  return [=](IStream& stream, const NodeParams& params) {
    if (tails.size() == 1) return tails[0];
    std::vector<NodeIdxPair> inputs;
    for (const NodeID tail : tails) {
      const INode* node = stream.graph().node(tail);
      if (node != nullptr && node->type() != NodeType::Output) inputs.push_back({tail, 0});
    }
    return add(stream.graph(), params, inputs, setting);
  };
}

constexpr auto add_either_fully_connected = [](auto&&... arguments) {
  return GraphBuilder::add_fully_connected_layer(std::forward<decltype(arguments)>(arguments)...);
};

}  // namespace

DeferredLayer::Call ConcatLayer::join(const descriptors::ConcatLayerDescriptor& descriptor,
                                      const std::vector<NodeID>& tails) {
  return joining(&GraphBuilder::add_concatenate_node, descriptor, tails);
}

DeferredLayer::Call StackLayer::join(int axis, const std::vector<NodeID>& tails) {
  return joining(&GraphBuilder::add_stack_node, axis, tails);
}

InputLayer::InputLayer(const TensorDescriptor& descriptor, ITensorAccessorUPtr accessor)
    : DeferredLayer(deferred(&GraphBuilder::add_input_node, descriptor, boxed(accessor))) {}

ConstantLayer::ConstantLayer(const TensorDescriptor& descriptor, ITensorAccessorUPtr accessor)
    : DeferredLayer(deferred(&GraphBuilder::add_const_node, descriptor, boxed(accessor))) {}

OutputLayer::OutputLayer(ITensorAccessorUPtr accessor, unsigned int output)
    : DeferredLayer(deferred(&GraphBuilder::add_output_node, Tail{output}, boxed(accessor))) {}

DummyLayer::DummyLayer(const TensorShape& shape)
    : DeferredLayer(deferred(&GraphBuilder::add_dummy_node, Tail(), shape)) {}

PrintLayer::PrintLayer(std::ostream& stream, const IOFormatInfo& format,
                       const std::function<ITensor*(ITensor*)>& transform)
    : DeferredLayer(
          deferred(&GraphBuilder::add_print_node, Tail(), std::ref(stream), format, transform)) {}

ConvolutionLayer::ConvolutionLayer(unsigned int width, unsigned int height, unsigned int depth,
                                   ITensorAccessorUPtr weights, ITensorAccessorUPtr bias,
                                   const PadStrideInfo& window, unsigned int groups,
                                   const QuantizationInfo& weights_quantization,
                                   const QuantizationInfo& quantization)
    : DeferredLayer(deferred(&GraphBuilder::add_convolution_node, Tail(), Size2D(width, height),
                             depth, window, groups, &StreamHints::convolution_method_hint,
                             &StreamHints::fast_math_hint, boxed(weights), boxed(bias),
                             weights_quantization, quantization)) {}

DepthwiseConvolutionLayer::DepthwiseConvolutionLayer(unsigned int width, unsigned int height,
                                                     ITensorAccessorUPtr weights,
                                                     ITensorAccessorUPtr bias,
                                                     const PadStrideInfo& window, int multiplier,
                                                     const QuantizationInfo& weights_quantization,
                                                     const QuantizationInfo& quantization)
    : DeferredLayer(deferred(&GraphBuilder::add_depthwise_convolution_node, Tail(),
                             Size2D(width, height), window, multiplier,
                             &StreamHints::depthwise_convolution_method_hint, boxed(weights),
                             boxed(bias), weights_quantization, quantization)) {}

DeconvolutionLayer::DeconvolutionLayer(unsigned int width, unsigned int height, unsigned int depth,
                                       ITensorAccessorUPtr weights, ITensorAccessorUPtr bias,
                                       const PadStrideInfo& window)
    : DeferredLayer(deferred(&GraphBuilder::add_deconvolution_node, Tail(), Size2D(width, height),
                             depth, window, boxed(weights), boxed(bias))) {}

FullyConnectedLayer::FullyConnectedLayer(unsigned int outputs, ITensorAccessorUPtr weights,
                                         ITensorAccessorUPtr bias,
                                         const FullyConnectedLayerInfo& info,
                                         const QuantizationInfo& weights_quantization,
                                         const QuantizationInfo& quantization)
    : DeferredLayer(deferred(add_either_fully_connected, Tail(), outputs, boxed(weights),
                             boxed(bias), info, weights_quantization, quantization,
                             &StreamHints::fast_math_hint)) {}

FullyConnectedLayer::FullyConnectedLayer(unsigned int outputs, const SubStream& weights,
                                         const SubStream& bias, const FullyConnectedLayerInfo& info,
                                         const QuantizationInfo&,
                                         const QuantizationInfo& quantization)
    : DeferredLayer(deferred(add_either_fully_connected, Tail(), outputs, weights.tail_node(),
                             bias.tail_node(), info, quantization, &StreamHints::fast_math_hint)) {}

ActivationLayer::ActivationLayer(const ActivationLayerInfo& activation,
                                 const QuantizationInfo& quantization)
    : DeferredLayer(
          deferred(&GraphBuilder::add_activation_node, Tail(), activation, quantization)) {}

EltwiseLayer::EltwiseLayer(const SubStream& a, const SubStream& b, EltwiseOperation operation)
    : DeferredLayer(
          deferred(&GraphBuilder::add_elementwise_node, end_of(a), end_of(b), operation)) {}

PReluLayer::PReluLayer(const SubStream& input, const SubStream& slopes)
    : DeferredLayer(deferred(&GraphBuilder::add_prelu_node, end_of(input), end_of(slopes))) {}

ScaleLayer::ScaleLayer(ITensorAccessorUPtr factors, ITensorAccessorUPtr terms)
    : DeferredLayer(
          deferred(&GraphBuilder::add_scale_layer, Tail(), boxed(factors), boxed(terms))) {}

YOLOLayer::YOLOLayer(const ActivationLayerInfo& activation)
    : DeferredLayer(deferred(&GraphBuilder::add_yolo_node, Tail(), activation)) {}

BatchNormalizationLayer::BatchNormalizationLayer(ITensorAccessorUPtr mean,
                                                 ITensorAccessorUPtr variance,
                                                 ITensorAccessorUPtr gamma,
                                                 ITensorAccessorUPtr beta, float epsilon)
    : DeferredLayer(deferred(&GraphBuilder::add_batch_normalization_node, Tail(), epsilon,
                             boxed(mean), boxed(variance), boxed(beta), boxed(gamma))) {}

NormalizePlanarYUVLayer::NormalizePlanarYUVLayer(ITensorAccessorUPtr mean,
                                                 ITensorAccessorUPtr deviation)
    : DeferredLayer(deferred(&GraphBuilder::add_normalize_planar_yuv_node, Tail(), boxed(mean),
                             boxed(deviation))) {}

NormalizationLayer::NormalizationLayer(const NormalizationLayerInfo& info)
    : DeferredLayer(deferred(&GraphBuilder::add_normalization_node, Tail(), info)) {}

L2NormalizeLayer::L2NormalizeLayer(int axis, float epsilon)
    : DeferredLayer(deferred(&GraphBuilder::add_l2_normalize_node, Tail(), axis, epsilon)) {}

SoftmaxLayer::SoftmaxLayer(float beta)
    : DeferredLayer(deferred(&GraphBuilder::add_softmax_node, Tail(), beta)) {}

PoolingLayer::PoolingLayer(const PoolingLayerInfo& info)
    : DeferredLayer(deferred(&GraphBuilder::add_pooling_node, Tail(), info)) {}

ReductionLayer::ReductionLayer(ReductionOperation operation, unsigned int axis, bool keep_dims)
    : DeferredLayer(deferred(&GraphBuilder::add_reduction_operation_node, Tail(), operation,
                             static_cast<int>(axis), keep_dims)) {}

ArgMinMaxLayer::ArgMinMaxLayer(ReductionOperation operation, unsigned int axis, DataType type,
                               const QuantizationInfo& quantization)
    : DeferredLayer(deferred(&GraphBuilder::add_arg_min_max_node, Tail(), operation, axis, type,
                             quantization)) {}

ResizeLayer::ResizeLayer(InterpolationPolicy policy, float width_scale, float height_scale)
    : DeferredLayer(
          deferred(&GraphBuilder::add_resize_node, Tail(), policy, width_scale, height_scale)) {}

QuantizationLayer::QuantizationLayer(const QuantizationInfo& quantization)
    : DeferredLayer(deferred(&GraphBuilder::add_quantization_node, Tail(), quantization)) {}

DequantizationLayer::DequantizationLayer()
    : DeferredLayer(deferred(&GraphBuilder::add_dequantization_node, Tail())) {}

ReshapeLayer::ReshapeLayer(const TensorShape& shape)
    : DeferredLayer(deferred(&GraphBuilder::add_reshape_node, Tail(), shape)) {}

FlattenLayer::FlattenLayer() : DeferredLayer(deferred(&GraphBuilder::add_flatten_node, Tail())) {}

PermuteLayer::PermuteLayer(const PermutationVector& order, DataLayout layout)
    : DeferredLayer(deferred(&GraphBuilder::add_permute_node, Tail(), order, layout)) {}

PadLayer::PadLayer(const PaddingList& pads, const PixelValue& value)
    : DeferredLayer(deferred(&GraphBuilder::add_pad_node, Tail(), pads, value)) {}

SliceLayer::SliceLayer(const Coordinates& starts, const Coordinates& ends)
    : DeferredLayer(deferred(&GraphBuilder::add_slice_node, Tail(), starts, ends)) {}

StridedSliceLayer::StridedSliceLayer(const Coordinates& starts, const Coordinates& ends,
                                     const BiStrides& strides, const StridedSliceLayerInfo& masks)
    : DeferredLayer(
          deferred(&GraphBuilder::add_strided_slice_node, Tail(), starts, ends, strides, masks)) {}

ChannelShuffleLayer::ChannelShuffleLayer(unsigned int groups)
    : DeferredLayer(deferred(&GraphBuilder::add_channel_shuffle_node, Tail(), groups)) {}

DepthToSpaceLayer::DepthToSpaceLayer(int32_t block)
    : DeferredLayer(deferred(&GraphBuilder::add_depth_to_space_node, Tail(), block)) {}

ReorgLayer::ReorgLayer(int stride)
    : DeferredLayer(deferred(&GraphBuilder::add_reorg_node, Tail(), stride)) {}

PriorBoxLayer::PriorBoxLayer(const SubStream& image, const PriorBoxLayerInfo& info)
    : DeferredLayer(deferred(&GraphBuilder::add_priorbox_node, Tail(), end_of(image), info)) {}

DetectionOutputLayer::DetectionOutputLayer(const SubStream& confidences, const SubStream& priors,
                                           const DetectionOutputLayerInfo& info)
    : DeferredLayer(deferred(&GraphBuilder::add_detection_output_node, Tail(), end_of(confidences),
                             end_of(priors), info)) {}

DetectionPostProcessLayer::DetectionPostProcessLayer(const SubStream& scores,
                                                     const DetectionPostProcessLayerInfo& info,
                                                     ITensorAccessorUPtr anchors,
                                                     const QuantizationInfo& anchors_quantization)
    : DeferredLayer(deferred(&GraphBuilder::add_detection_post_process_node, Tail(), end_of(scores),
                             info, boxed(anchors), anchors_quantization)) {}

BoundingBoxTransformLayer::BoundingBoxTransformLayer(const SubStream& boxes,
                                                     const SubStream& deltas,
                                                     const BoundingBoxTransformInfo& info)
    : DeferredLayer(deferred(&GraphBuilder::add_bounding_box_transform_node, end_of(boxes),
                             end_of(deltas), info)) {}

GenerateProposalsLayer::GenerateProposalsLayer(const SubStream& scores, const SubStream& deltas,
                                               const SubStream& anchors,
                                               const GenerateProposalsInfo& info)
    : DeferredLayer(deferred(&GraphBuilder::add_generate_proposals_node, end_of(scores),
                             end_of(deltas), end_of(anchors), info)) {}

ROIAlignLayer::ROIAlignLayer(const SubStream& input, const SubStream& regions,
                             const ROIPoolingLayerInfo& info)
    : DeferredLayer(
          deferred(&GraphBuilder::add_roi_align_node, end_of(input), end_of(regions), info)) {}

}  // namespace arm_compute::graph::frontend
