#pragma once

#include <functional>
#include <ostream>
#include <vector>

#include "arm_compute/graph/Graph.h"

namespace arm_compute {
namespace graph {

/// Each function adds a node and its constants, connects them, and returns the node. One that does
/// not suit its inputs throws std::runtime_error, with its name. A bias, a beta or a gamma with no
/// accessor is left out. An empty quantization means the input's.
class GraphBuilder final {
  using Accessor = ITensorAccessorUPtr;
  using Port = NodeIdxPair;

 public:
  static NodeID add_input_node(Graph& graph, const NodeParams& params,
                               const TensorDescriptor& descriptor, Accessor accessor = nullptr);
  static NodeID add_const_node(Graph& graph, const NodeParams& params,
                               const TensorDescriptor& descriptor, Accessor accessor = nullptr);
  static NodeID add_output_node(Graph& graph, const NodeParams& params, Port input,
                                Accessor accessor = nullptr);
  static NodeID add_dummy_node(Graph& graph, const NodeParams& params, Port input,
                               const TensorShape& shape);
  static NodeID add_print_node(Graph& graph, const NodeParams& params, Port input,
                               std::ostream& stream, const IOFormatInfo& format = {},
                               const std::function<ITensor*(ITensor*)>& transform = nullptr);

  static NodeID add_convolution_node(Graph& graph, const NodeParams& params, Port input,
                                     Size2D kernel, unsigned int depth, const PadStrideInfo& window,
                                     unsigned int groups = 1,
                                     ConvolutionMethod method = ConvolutionMethod::Default,
                                     FastMathHint fast_math = FastMathHint::Disabled,
                                     Accessor weights = nullptr, Accessor bias = nullptr,
                                     const QuantizationInfo& weights_quantization = {},
                                     const QuantizationInfo& quantization = {});
  static NodeID add_depthwise_convolution_node(
      Graph& graph, const NodeParams& params, Port input, Size2D kernel,
      const PadStrideInfo& window, int multiplier = 1,
      DepthwiseConvolutionMethod method = DepthwiseConvolutionMethod::Default,
      Accessor weights = nullptr, Accessor bias = nullptr,
      const QuantizationInfo& weights_quantization = {}, const QuantizationInfo& quantization = {});
  static NodeID add_deconvolution_node(Graph& graph, const NodeParams& params, Port input,
                                       Size2D kernel, unsigned int depth,
                                       const PadStrideInfo& window, Accessor weights = nullptr,
                                       Accessor bias = nullptr);
  static NodeID add_fully_connected_layer(Graph& graph, const NodeParams& params, Port input,
                                          unsigned int outputs, Accessor weights = nullptr,
                                          Accessor bias = nullptr,
                                          const FullyConnectedLayerInfo& info = {},
                                          const QuantizationInfo& weights_quantization = {},
                                          const QuantizationInfo& quantization = {},
                                          FastMathHint fast_math = FastMathHint::Disabled);
  /// With weights and a bias that the graph has already.
  static NodeID add_fully_connected_layer(Graph& graph, const NodeParams& params, Port input,
                                          unsigned int outputs, NodeID weights,
                                          NodeID bias = EmptyNodeID,
                                          const FullyConnectedLayerInfo& info = {},
                                          const QuantizationInfo& quantization = {},
                                          FastMathHint fast_math = FastMathHint::Disabled);

  static NodeID add_activation_node(Graph& graph, const NodeParams& params, Port input,
                                    const ActivationLayerInfo& activation,
                                    const QuantizationInfo& quantization = {});
  static NodeID add_elementwise_node(Graph& graph, const NodeParams& params, Port a, Port b,
                                     EltwiseOperation operation);
  static NodeID add_prelu_node(Graph& graph, const NodeParams& params, Port input, Port slopes);
  /// A multiplication and an addition, by channel.
  static NodeID add_scale_layer(Graph& graph, const NodeParams& params, Port input,
                                Accessor factors = nullptr, Accessor terms = nullptr);
  /// Activates all channels but 3 and 4.
  static NodeID add_yolo_node(Graph& graph, const NodeParams& params, Port input,
                              const ActivationLayerInfo& activation);
  static NodeID add_batch_normalization_node(Graph& graph, const NodeParams& params, Port input,
                                             float epsilon, Accessor mean = nullptr,
                                             Accessor variance = nullptr, Accessor beta = nullptr,
                                             Accessor gamma = nullptr);
  static NodeID add_normalize_planar_yuv_node(Graph& graph, const NodeParams& params, Port input,
                                              Accessor mean = nullptr,
                                              Accessor deviation = nullptr);
  static NodeID add_normalization_node(Graph& graph, const NodeParams& params, Port input,
                                       const NormalizationLayerInfo& info);
  static NodeID add_l2_normalize_node(Graph& graph, const NodeParams& params, Port input, int axis,
                                      float epsilon);
  static NodeID add_softmax_node(Graph& graph, const NodeParams& params, Port input,
                                 float beta = 1);
  static NodeID add_pooling_node(Graph& graph, const NodeParams& params, Port input,
                                 const PoolingLayerInfo& info);
  static NodeID add_reduction_operation_node(Graph& graph, const NodeParams& params, Port input,
                                             ReductionOperation operation, int axis,
                                             bool keep_dims = true);
  static NodeID add_arg_min_max_node(Graph& graph, const NodeParams& params, Port input,
                                     ReductionOperation operation, unsigned int axis,
                                     DataType type = DataType::UNKNOWN,
                                     const QuantizationInfo& quantization = {});
  static NodeID add_resize_node(Graph& graph, const NodeParams& params, Port input,
                                InterpolationPolicy policy, float width_scale, float height_scale);
  static NodeID add_quantization_node(Graph& graph, const NodeParams& params, Port input,
                                      const QuantizationInfo& quantization);
  static NodeID add_dequantization_node(Graph& graph, const NodeParams& params, Port input);

  static NodeID add_reshape_node(Graph& graph, const NodeParams& params, Port input,
                                 const TensorShape& shape);
  static NodeID add_flatten_node(Graph& graph, const NodeParams& params, Port input);
  static NodeID add_permute_node(Graph& graph, const NodeParams& params, Port input,
                                 const PermutationVector& order,
                                 DataLayout layout = DataLayout::UNKNOWN);
  static NodeID add_pad_node(Graph& graph, const NodeParams& params, Port input,
                             const PaddingList& pads, const PixelValue& value = {});
  static NodeID add_concatenate_node(Graph& graph, const NodeParams& params,
                                     const std::vector<Port>& inputs,
                                     const descriptors::ConcatLayerDescriptor& descriptor);
  static NodeID add_stack_node(Graph& graph, const NodeParams& params,
                               const std::vector<Port>& inputs, int axis);
  static NodeID add_split_node(Graph& graph, const NodeParams& params, Port input,
                               unsigned int parts, unsigned int axis = 0);
  static NodeID add_slice_node(Graph& graph, const NodeParams& params, Port input,
                               const Coordinates& starts, const Coordinates& ends);
  static NodeID add_strided_slice_node(Graph& graph, const NodeParams& params, Port input,
                                       const Coordinates& starts, const Coordinates& ends,
                                       const BiStrides& strides,
                                       const StridedSliceLayerInfo& masks);
  static NodeID add_channel_shuffle_node(Graph& graph, const NodeParams& params, Port input,
                                         unsigned int groups);
  static NodeID add_depth_to_space_node(Graph& graph, const NodeParams& params, Port input,
                                        int32_t block);
  static NodeID add_reorg_node(Graph& graph, const NodeParams& params, Port input, int stride);

  static NodeID add_priorbox_node(Graph& graph, const NodeParams& params, Port features, Port image,
                                  const PriorBoxLayerInfo& info);
  static NodeID add_detection_output_node(Graph& graph, const NodeParams& params, Port locations,
                                          Port confidences, Port priors,
                                          const DetectionOutputLayerInfo& info);
  static NodeID add_detection_post_process_node(Graph& graph, const NodeParams& params,
                                                Port encodings, Port scores,
                                                const DetectionPostProcessLayerInfo& info,
                                                Accessor anchors = nullptr,
                                                const QuantizationInfo& anchors_quantization = {});
  static NodeID add_bounding_box_transform_node(Graph& graph, const NodeParams& params, Port boxes,
                                                Port deltas, const BoundingBoxTransformInfo& info);
  static NodeID add_generate_proposals_node(Graph& graph, const NodeParams& params, Port scores,
                                            Port deltas, Port anchors,
                                            const GenerateProposalsInfo& info);
  static NodeID add_roi_align_node(Graph& graph, const NodeParams& params, Port input, Port regions,
                                   const ROIPoolingLayerInfo& info);
};

}  // namespace graph
}  // namespace arm_compute
