#include "arm_compute/graph/GraphBuilder.h"
#include "arm_compute/graph/nodes/Nodes.h"
#include "arm_compute/src/graph/fragment.hpp"

namespace arm_compute::graph {
namespace {

using Dimension = DataLayoutDimension;

/// Adds the nodes of one layer.
struct Site {
  /// Inputs from EmptyNodeID stay unconnected.
  template <class Node, class... Arguments>
  NodeID add(const std::vector<NodeIdxPair>& inputs, Arguments&&... arguments) const {
    return connect(graph.add_node<Node>(std::forward<Arguments>(arguments)...), inputs);
  }

  NodeID connect(NodeID id, const std::vector<NodeIdxPair>& inputs) const {
    INode& node = *graph.node(id);
    node.set_common_node_parameters(params);
    try {
      for (size_t i = 0; i < inputs.size(); ++i) {
        if (inputs[i].node_id == EmptyNodeID) continue;
        graph.add_connection(inputs[i].node_id, inputs[i].index, id, i);
      }
      const bool has_fitted = node.num_outputs() > 0 && is_described(node.output(0)->desc());
      if (!has_fitted) node.validate().throw_if_error();
    } catch (const std::runtime_error&) {
      graph.remove_node(id);
      throw;
    }
    return id;
  }

  TensorDescriptor descriptor_of(NodeIdxPair input) const {
    const INode* node = graph.node(input.node_id);
    require(node != nullptr, "the layer \"{}\" has no input", params.name);
    return node->output(input.index)->desc();
  }

  /// Its name is the layer's, followed by `role`.
  NodeIdxPair constant(const char* role, const TensorDescriptor& descriptor,
                       ITensorAccessorUPtr accessor) const {
    const NodeParams own = {params.name.empty() ? "" : params.name + role, params.target};
    return {GraphBuilder::add_const_node(graph, own, descriptor, std::move(accessor)), 0};
  }

  NodeIdxPair optional_constant(const char* role, const TensorDescriptor& descriptor,
                                ITensorAccessorUPtr accessor) const {
    return accessor ? constant(role, descriptor, std::move(accessor)) : NodeIdxPair{EmptyNodeID, 0};
  }

  NodeIdxPair bias(TensorDescriptor like, size_t count, ITensorAccessorUPtr accessor) const {
    if (is_data_type_quantized_asymmetric(like.data_type)) like.data_type = DataType::S32;
    return optional_constant("Bias", like.set_shape({count}), std::move(accessor));
  }

  Graph& graph;
  const NodeParams& params;
};

size_t channels_of(const TensorDescriptor& image) {
  return get_dimension_size(image, Dimension::CHANNEL);
}

TensorDescriptor list_by_channel(TensorDescriptor image) {
  return image.set_shape({channels_of(image)});
}

/// Has the type and the layout of `image`.
TensorDescriptor filters_for(TensorDescriptor image, Size2D kernel, size_t channels, size_t count,
                             const QuantizationInfo& quantization = {}) {
  if (!quantization.empty()) image.quant_info = quantization;
  return image.set_shape(image.layout == DataLayout::NHWC
                             ? TensorShape(channels, kernel.x(), kernel.y(), count)
                             : TensorShape(kernel.x(), kernel.y(), channels, count));
}

}  // namespace

NodeID GraphBuilder::add_input_node(Graph& graph, const NodeParams& params,
                                    const TensorDescriptor& descriptor, Accessor accessor) {
  const NodeID id = Site{graph, params}.add<InputNode>({}, descriptor);
  graph.node(id)->output(0)->set_accessor(std::move(accessor));
  return id;
}

NodeID GraphBuilder::add_const_node(Graph& graph, const NodeParams& params,
                                    const TensorDescriptor& descriptor, Accessor accessor) {
  const NodeID id = Site{graph, params}.add<ConstNode>({}, descriptor);
  graph.node(id)->output(0)->set_accessor(std::move(accessor));
  return id;
}

NodeID GraphBuilder::add_output_node(Graph& graph, const NodeParams& params, Port input,
                                     Accessor accessor) {
  const NodeID id = Site{graph, params}.add<OutputNode>({input});
  graph.node(id)->input(0)->set_accessor(std::move(accessor));
  return id;
}

NodeID GraphBuilder::add_convolution_node(Graph& graph, const NodeParams& params, Port input,
                                          Size2D kernel, unsigned int depth,
                                          const PadStrideInfo& window, unsigned int groups,
                                          ConvolutionMethod method, FastMathHint fast_math,
                                          Accessor weights, Accessor bias,
                                          const QuantizationInfo& weights_quantization,
                                          const QuantizationInfo& quantization) {
  const Site site = {graph, params};
  const TensorDescriptor x = site.descriptor_of(input);
  require(groups > 0 && channels_of(x) % groups == 0,
          "ConvolutionLayer \"{}\": {} channels do not make {} groups", params.name, channels_of(x),
          groups);
  const TensorDescriptor filters =
      filters_for(x, kernel, channels_of(x) / groups, depth, weights_quantization);
  return site.add<ConvolutionLayerNode>(
      {input, site.constant("Weights", filters, std::move(weights)),
       site.bias(x, depth, std::move(bias))},
      window, groups, method, fast_math, quantization);
}

NodeID GraphBuilder::add_depthwise_convolution_node(
    Graph& graph, const NodeParams& params, Port input, Size2D kernel, const PadStrideInfo& window,
    int multiplier, DepthwiseConvolutionMethod method, Accessor weights, Accessor bias,
    const QuantizationInfo& weights_quantization, const QuantizationInfo& quantization) {
  const Site site = {graph, params};
  const TensorDescriptor x = site.descriptor_of(input);
  require(multiplier > 0,
          "DepthwiseConvolutionLayer \"{}\": the multiplier must be positive, and is {}",
          params.name, multiplier);
  const size_t depth = channels_of(x) * multiplier;
  const TensorDescriptor filters = filters_for(x, kernel, depth, 1, weights_quantization);
  return site.add<DepthwiseConvolutionLayerNode>(
      {input, site.constant("Weights", filters, std::move(weights)),
       site.bias(x, depth, std::move(bias))},
      window, multiplier, method, quantization);
}

NodeID GraphBuilder::add_deconvolution_node(Graph& graph, const NodeParams& params, Port input,
                                            Size2D kernel, unsigned int depth,
                                            const PadStrideInfo& window, Accessor weights,
                                            Accessor bias) {
  const Site site = {graph, params};
  const TensorDescriptor x = site.descriptor_of(input);
  const TensorDescriptor filters = filters_for(x, kernel, channels_of(x), depth);
  return site.add<DeconvolutionLayerNode>(
      {input, site.constant("Weights", filters, std::move(weights)),
       site.bias(x, depth, std::move(bias))},
      window);
}

NodeID GraphBuilder::add_fully_connected_layer(Graph& graph, const NodeParams& params, Port input,
                                               unsigned int outputs, Accessor weights,
                                               Accessor bias, const FullyConnectedLayerInfo& info,
                                               const QuantizationInfo& weights_quantization,
                                               const QuantizationInfo& quantization,
                                               FastMathHint fast_math) {
  const Site site = {graph, params};
  const TensorDescriptor x = site.descriptor_of(input);
  const TensorDescriptor matrix =
      FullyConnectedLayerNode::compute_weights_descriptor(x, outputs, info, weights_quantization);
  return site.add<FullyConnectedLayerNode>(
      {input, site.constant("Weights", matrix, std::move(weights)),
       site.bias(x, outputs, std::move(bias))},
      outputs, quantization, info, fast_math);
}

NodeID GraphBuilder::add_fully_connected_layer(Graph& graph, const NodeParams& params, Port input,
                                               unsigned int outputs, NodeID weights, NodeID bias,
                                               const FullyConnectedLayerInfo& info,
                                               const QuantizationInfo& quantization,
                                               FastMathHint fast_math) {
  return Site{graph, params}.add<FullyConnectedLayerNode>({input, {weights, 0}, {bias, 0}}, outputs,
                                                          quantization, info, fast_math);
}

NodeID GraphBuilder::add_scale_layer(Graph& graph, const NodeParams& params, Port input,
                                     Accessor factors, Accessor terms) {
  const Site site = {graph, params};
  const TensorDescriptor x = site.descriptor_of(input);
  const TensorDescriptor pixel = filters_for(x, {1, 1}, channels_of(x), x.shape[3]);
  const Port factor = site.constant("Mul", pixel, std::move(factors));
  const Port term = site.constant("Add", pixel, std::move(terms));
  const NodeID product = add_elementwise_node(graph, params, input, factor, EltwiseOperation::Mul);
  return add_elementwise_node(graph, params, {product, 0}, term, EltwiseOperation::Add);
}

NodeID GraphBuilder::add_yolo_node(Graph& graph, const NodeParams& params, Port input,
                                   const ActivationLayerInfo& activation) {
  const size_t dimension =
      get_dimension_idx(Site{graph, params}.descriptor_of(input).layout, Dimension::CHANNEL);
  const auto channels = [&](int first, int end) {
    Coordinates starts(0, 0, 0);
    Coordinates ends(-1, -1, -1);
    starts.set(dimension, first);
    ends.set(dimension, end);
    return Port{add_slice_node(graph, params, input, starts, ends), 0};
  };
  const auto activated = [&](Port part) {
    return Port{add_activation_node(graph, params, part, activation), 0};
  };
  return add_concatenate_node(
      graph, params, {activated(channels(0, 3)), channels(3, 5), activated(channels(5, -1))},
      Dimension::CHANNEL);
}

NodeID GraphBuilder::add_batch_normalization_node(Graph& graph, const NodeParams& params,
                                                  Port input, float epsilon, Accessor mean,
                                                  Accessor variance, Accessor beta,
                                                  Accessor gamma) {
  const Site site = {graph, params};
  const TensorDescriptor list = list_by_channel(site.descriptor_of(input));
  return site.add<BatchNormalizationLayerNode>(
      {input, site.constant("Mean", list, std::move(mean)),
       site.constant("Variance", list, std::move(variance)),
       site.optional_constant("Beta", list, std::move(beta)),
       site.optional_constant("Gamma", list, std::move(gamma))},
      epsilon);
}

NodeID GraphBuilder::add_normalize_planar_yuv_node(Graph& graph, const NodeParams& params,
                                                   Port input, Accessor mean, Accessor deviation) {
  const Site site = {graph, params};
  const TensorDescriptor list = list_by_channel(site.descriptor_of(input));
  return site.add<NormalizePlanarYUVLayerNode>({input, site.constant("Mean", list, std::move(mean)),
                                                site.constant("Std", list, std::move(deviation))});
}

NodeID GraphBuilder::add_detection_post_process_node(Graph& graph, const NodeParams& params,
                                                     Port encodings, Port scores,
                                                     const DetectionPostProcessLayerInfo& info,
                                                     Accessor anchors,
                                                     const QuantizationInfo& anchors_quantization) {
  const Site site = {graph, params};
  TensorDescriptor boxes = site.descriptor_of(encodings);
  if (!anchors_quantization.empty()) boxes.quant_info = anchors_quantization;
  return site.add<DetectionPostProcessLayerNode>(
      {encodings, scores, site.constant("Anchors", boxes, std::move(anchors))}, info);
}

NodeID GraphBuilder::add_concatenate_node(Graph& graph, const NodeParams& params,
                                          const std::vector<Port>& inputs,
                                          const descriptors::ConcatLayerDescriptor& descriptor) {
  return Site{graph, params}.add<ConcatenateLayerNode>(inputs, inputs.size(), descriptor);
}

NodeID GraphBuilder::add_stack_node(Graph& graph, const NodeParams& params,
                                    const std::vector<Port>& inputs, int axis) {
  return Site{graph, params}.add<StackLayerNode>(inputs, inputs.size(), axis);
}

// Each of the rest is one node, with no constants.

NodeID GraphBuilder::add_dummy_node(Graph& graph, const NodeParams& params, Port input,
                                    const TensorShape& shape) {
  return Site{graph, params}.add<DummyNode>({input}, shape);
}

NodeID GraphBuilder::add_print_node(Graph& graph, const NodeParams& params, Port input,
                                    std::ostream& stream, const IOFormatInfo& format,
                                    const std::function<ITensor*(ITensor*)>& transform) {
  return Site{graph, params}.add<PrintLayerNode>({input}, stream, format, transform);
}

NodeID GraphBuilder::add_activation_node(Graph& graph, const NodeParams& params, Port input,
                                         const ActivationLayerInfo& activation,
                                         const QuantizationInfo& quantization) {
  return Site{graph, params}.add<ActivationLayerNode>({input}, activation, quantization);
}

NodeID GraphBuilder::add_elementwise_node(Graph& graph, const NodeParams& params, Port a, Port b,
                                          EltwiseOperation operation) {
  return Site{graph, params}.add<EltwiseLayerNode>({a, b}, operation);
}

NodeID GraphBuilder::add_prelu_node(Graph& graph, const NodeParams& params, Port input,
                                    Port slopes) {
  return Site{graph, params}.add<PReluLayerNode>({input, slopes});
}

NodeID GraphBuilder::add_normalization_node(Graph& graph, const NodeParams& params, Port input,
                                            const NormalizationLayerInfo& info) {
  return Site{graph, params}.add<NormalizationLayerNode>({input}, info);
}

NodeID GraphBuilder::add_l2_normalize_node(Graph& graph, const NodeParams& params, Port input,
                                           int axis, float epsilon) {
  return Site{graph, params}.add<L2NormalizeLayerNode>({input}, axis, epsilon);
}

NodeID GraphBuilder::add_softmax_node(Graph& graph, const NodeParams& params, Port input,
                                      float beta) {
  return Site{graph, params}.add<SoftmaxLayerNode>({input}, beta);
}

NodeID GraphBuilder::add_pooling_node(Graph& graph, const NodeParams& params, Port input,
                                      const PoolingLayerInfo& info) {
  return Site{graph, params}.add<PoolingLayerNode>({input}, info);
}

NodeID GraphBuilder::add_reduction_operation_node(Graph& graph, const NodeParams& params,
                                                  Port input, ReductionOperation operation,
                                                  int axis, bool keep_dims) {
  return Site{graph, params}.add<ReductionLayerNode>({input}, operation, axis, keep_dims);
}

NodeID GraphBuilder::add_arg_min_max_node(Graph& graph, const NodeParams& params, Port input,
                                          ReductionOperation operation, unsigned int axis,
                                          DataType type, const QuantizationInfo& quantization) {
  return Site{graph, params}.add<ArgMinMaxLayerNode>({input}, operation, axis, type, quantization);
}

NodeID GraphBuilder::add_resize_node(Graph& graph, const NodeParams& params, Port input,
                                     InterpolationPolicy policy, float width_scale,
                                     float height_scale) {
  return Site{graph, params}.add<ResizeLayerNode>({input}, policy, width_scale, height_scale);
}

NodeID GraphBuilder::add_quantization_node(Graph& graph, const NodeParams& params, Port input,
                                           const QuantizationInfo& quantization) {
  return Site{graph, params}.add<QuantizationLayerNode>({input}, quantization);
}

NodeID GraphBuilder::add_dequantization_node(Graph& graph, const NodeParams& params, Port input) {
  return Site{graph, params}.add<DequantizationLayerNode>({input});
}

NodeID GraphBuilder::add_reshape_node(Graph& graph, const NodeParams& params, Port input,
                                      const TensorShape& shape) {
  return Site{graph, params}.add<ReshapeLayerNode>({input}, shape);
}

NodeID GraphBuilder::add_flatten_node(Graph& graph, const NodeParams& params, Port input) {
  return Site{graph, params}.add<FlattenLayerNode>({input});
}

NodeID GraphBuilder::add_permute_node(Graph& graph, const NodeParams& params, Port input,
                                      const PermutationVector& order, DataLayout layout) {
  return Site{graph, params}.add<PermuteLayerNode>({input}, order, layout);
}

NodeID GraphBuilder::add_pad_node(Graph& graph, const NodeParams& params, Port input,
                                  const PaddingList& pads, const PixelValue& value) {
  return Site{graph, params}.add<PadLayerNode>({input}, pads, value);
}

NodeID GraphBuilder::add_split_node(Graph& graph, const NodeParams& params, Port input,
                                    unsigned int parts, unsigned int axis) {
  return Site{graph, params}.add<SplitLayerNode>({input}, parts, axis);
}

NodeID GraphBuilder::add_slice_node(Graph& graph, const NodeParams& params, Port input,
                                    const Coordinates& starts, const Coordinates& ends) {
  return Site{graph, params}.add<SliceLayerNode>({input}, starts, ends);
}

NodeID GraphBuilder::add_strided_slice_node(Graph& graph, const NodeParams& params, Port input,
                                            const Coordinates& starts, const Coordinates& ends,
                                            const BiStrides& strides,
                                            const StridedSliceLayerInfo& masks) {
  return Site{graph, params}.add<StridedSliceLayerNode>({input}, starts, ends, strides, masks);
}

NodeID GraphBuilder::add_channel_shuffle_node(Graph& graph, const NodeParams& params, Port input,
                                              unsigned int groups) {
  return Site{graph, params}.add<ChannelShuffleLayerNode>({input}, groups);
}

NodeID GraphBuilder::add_depth_to_space_node(Graph& graph, const NodeParams& params, Port input,
                                             int32_t block) {
  return Site{graph, params}.add<DepthToSpaceLayerNode>({input}, block);
}

NodeID GraphBuilder::add_reorg_node(Graph& graph, const NodeParams& params, Port input,
                                    int stride) {
  return Site{graph, params}.add<ReorgLayerNode>({input}, stride);
}

NodeID GraphBuilder::add_priorbox_node(Graph& graph, const NodeParams& params, Port features,
                                       Port image, const PriorBoxLayerInfo& info) {
  return Site{graph, params}.add<PriorBoxLayerNode>({features, image}, info);
}

NodeID GraphBuilder::add_detection_output_node(Graph& graph, const NodeParams& params,
                                               Port locations, Port confidences, Port priors,
                                               const DetectionOutputLayerInfo& info) {
  return Site{graph, params}.add<DetectionOutputLayerNode>({locations, confidences, priors}, info);
}

NodeID GraphBuilder::add_bounding_box_transform_node(Graph& graph, const NodeParams& params,
                                                     Port boxes, Port deltas,
                                                     const BoundingBoxTransformInfo& info) {
  return Site{graph, params}.add<BoundingBoxTransformLayerNode>({boxes, deltas}, info);
}

NodeID GraphBuilder::add_generate_proposals_node(Graph& graph, const NodeParams& params,
                                                 Port scores, Port deltas, Port anchors,
                                                 const GenerateProposalsInfo& info) {
  return Site{graph, params}.add<GenerateProposalsLayerNode>({scores, deltas, anchors}, info);
}

NodeID GraphBuilder::add_roi_align_node(Graph& graph, const NodeParams& params, Port input,
                                        Port regions, const ROIPoolingLayerInfo& info) {
  return Site{graph, params}.add<ROIAlignLayerNode>({input, regions}, info);
}

}  // namespace arm_compute::graph
