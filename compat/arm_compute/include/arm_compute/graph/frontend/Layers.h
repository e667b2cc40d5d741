#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "arm_compute/graph/GraphBuilder.h"
#include "arm_compute/graph/frontend/Stream.h"

// A layer reads the tail of the stream that it is added to, or the tails that its branches have
// when it is made. GraphBuilder and the nodes explain the arguments.

namespace arm_compute {
namespace graph {
namespace frontend {

/// A call to GraphBuilder that waits for its stream.
class DeferredLayer : public ILayer {
 public:
  using Call = std::function<NodeID(IStream&, const NodeParams&)>;

  NodeID create_layer(IStream& stream) override {
    return call_(stream, {name(), stream.hints().target_hint});
  }

 protected:
  explicit DeferredLayer(Call call) : call_(std::move(call)) {}

 private:
  Call call_;
};

// Family: Ends.

struct InputLayer final : DeferredLayer {
  InputLayer(const TensorDescriptor& descriptor, ITensorAccessorUPtr accessor);
};

struct ConstantLayer final : DeferredLayer {
  ConstantLayer(const TensorDescriptor& descriptor, ITensorAccessorUPtr accessor);
};

/// `output` chooses among the outputs of the tail.
struct OutputLayer final : DeferredLayer {
  OutputLayer(ITensorAccessorUPtr accessor, unsigned int output = 0);
};

struct DummyLayer final : DeferredLayer {
  DummyLayer(const TensorShape& shape);
};

struct PrintLayer final : DeferredLayer {
  PrintLayer(std::ostream& stream, const IOFormatInfo& format = {},
             const std::function<ITensor*(ITensor*)>& transform = nullptr);
};

// Family: Products.

struct ConvolutionLayer final : DeferredLayer {
  ConvolutionLayer(unsigned int width, unsigned int height, unsigned int depth,
                   ITensorAccessorUPtr weights, ITensorAccessorUPtr bias,
                   const PadStrideInfo& window, unsigned int groups = 1,
                   const QuantizationInfo& weights_quantization = {},
                   const QuantizationInfo& quantization = {});
};

struct DepthwiseConvolutionLayer final : DeferredLayer {
  DepthwiseConvolutionLayer(unsigned int width, unsigned int height, ITensorAccessorUPtr weights,
                            ITensorAccessorUPtr bias, const PadStrideInfo& window,
                            int multiplier = 1, const QuantizationInfo& weights_quantization = {},
                            const QuantizationInfo& quantization = {});
};

struct DeconvolutionLayer final : DeferredLayer {
  DeconvolutionLayer(unsigned int width, unsigned int height, unsigned int depth,
                     ITensorAccessorUPtr weights, ITensorAccessorUPtr bias,
                     const PadStrideInfo& window);
};

struct FullyConnectedLayer final : DeferredLayer {
  FullyConnectedLayer(unsigned int outputs, ITensorAccessorUPtr weights, ITensorAccessorUPtr bias,
                      const FullyConnectedLayerInfo& info = {},
                      const QuantizationInfo& weights_quantization = {},
                      const QuantizationInfo& quantization = {});
  /// The weights have a quantization of their own, so the one given for them is ignored.
  FullyConnectedLayer(unsigned int outputs, const SubStream& weights, const SubStream& bias,
                      const FullyConnectedLayerInfo& info = {},
                      const QuantizationInfo& weights_quantization = {},
                      const QuantizationInfo& quantization = {});
};

// Family: Elementwise.

struct ActivationLayer final : DeferredLayer {
  ActivationLayer(const ActivationLayerInfo& activation, const QuantizationInfo& quantization = {});
};

struct EltwiseLayer final : DeferredLayer {
  EltwiseLayer(const SubStream& a, const SubStream& b, EltwiseOperation operation);
};

struct PReluLayer final : DeferredLayer {
  PReluLayer(const SubStream& input, const SubStream& slopes);
};

struct ScaleLayer final : DeferredLayer {
  ScaleLayer(ITensorAccessorUPtr factors, ITensorAccessorUPtr terms);
};

struct YOLOLayer final : DeferredLayer {
  YOLOLayer(const ActivationLayerInfo& activation);
};

// Family: Normalization.

/// Unlike elsewhere, gamma comes before beta.
struct BatchNormalizationLayer final : DeferredLayer {
  BatchNormalizationLayer(ITensorAccessorUPtr mean, ITensorAccessorUPtr variance,
                          ITensorAccessorUPtr gamma = nullptr, ITensorAccessorUPtr beta = nullptr,
                          float epsilon = 0.001F);
};

struct NormalizePlanarYUVLayer final : DeferredLayer {
  NormalizePlanarYUVLayer(ITensorAccessorUPtr mean, ITensorAccessorUPtr deviation);
};

struct NormalizationLayer final : DeferredLayer {
  NormalizationLayer(const NormalizationLayerInfo& info);
};

struct L2NormalizeLayer final : DeferredLayer {
  L2NormalizeLayer(int axis, float epsilon);
};

struct SoftmaxLayer final : DeferredLayer {
  SoftmaxLayer(float beta = 1);
};

// Family: Reduction.

struct PoolingLayer final : DeferredLayer {
  PoolingLayer(const PoolingLayerInfo& info);
};

struct ReductionLayer final : DeferredLayer {
  ReductionLayer(ReductionOperation operation, unsigned int axis, bool keep_dims);
};

struct ArgMinMaxLayer final : DeferredLayer {
  ArgMinMaxLayer(ReductionOperation operation, unsigned int axis, DataType type = DataType::UNKNOWN,
                 const QuantizationInfo& quantization = {});
};

// Family: Conversion.

struct ResizeLayer final : DeferredLayer {
  ResizeLayer(InterpolationPolicy policy, float width_scale, float height_scale);
};

struct QuantizationLayer final : DeferredLayer {
  QuantizationLayer(const QuantizationInfo& quantization);
};

struct DequantizationLayer final : DeferredLayer {
  DequantizationLayer();
};

// Family: Movement.

struct ReshapeLayer final : DeferredLayer {
  ReshapeLayer(const TensorShape& shape);
};

struct FlattenLayer final : DeferredLayer {
  FlattenLayer();
};

struct PermuteLayer final : DeferredLayer {
  PermuteLayer(const PermutationVector& order, DataLayout layout = DataLayout::UNKNOWN);
};

struct PadLayer final : DeferredLayer {
  PadLayer(const PaddingList& pads, const PixelValue& value = {});
};

struct SliceLayer final : DeferredLayer {
  SliceLayer(const Coordinates& starts, const Coordinates& ends);
};

struct StridedSliceLayer final : DeferredLayer {
  StridedSliceLayer(const Coordinates& starts, const Coordinates& ends, const BiStrides& strides,
                    const StridedSliceLayerInfo& masks);
};

struct ChannelShuffleLayer final : DeferredLayer {
  ChannelShuffleLayer(unsigned int groups);
};

struct DepthToSpaceLayer final : DeferredLayer {
  DepthToSpaceLayer(int32_t block);
};

struct ReorgLayer final : DeferredLayer {
  ReorgLayer(int stride);
};

/// A single branch is passed on as it is. Branches that end in an output are left out.
struct ConcatLayer final : DeferredLayer {
  template <class... Rest>
  ConcatLayer(const SubStream& first, const Rest&... rest)
      : ConcatLayer(DataLayoutDimension::CHANNEL, first, rest...) {}
  template <class... Rest>
  ConcatLayer(const descriptors::ConcatLayerDescriptor& descriptor, const SubStream& first,
              const Rest&... rest)
      : DeferredLayer(join(descriptor, {first.tail_node(), rest.tail_node()...})) {}

 private:
  static Call join(const descriptors::ConcatLayerDescriptor& descriptor,
                   const std::vector<NodeID>& tails);
};

/// A single branch is passed on as it is. Branches that end in an output are left out.
struct StackLayer final : DeferredLayer {
  template <class... Rest>
  StackLayer(const SubStream& first, const Rest&... rest) : StackLayer(0, first, rest...) {}
  template <class... Rest>
  StackLayer(int axis, const SubStream& first, const Rest&... rest)
      : DeferredLayer(join(axis, {first.tail_node(), rest.tail_node()...})) {}

 private:
  static Call join(int axis, const std::vector<NodeID>& tails);
};

// Family: Detection.

struct PriorBoxLayer final : DeferredLayer {
  PriorBoxLayer(const SubStream& image, const PriorBoxLayerInfo& info);
};

struct DetectionOutputLayer final : DeferredLayer {
  DetectionOutputLayer(const SubStream& confidences, const SubStream& priors,
                       const DetectionOutputLayerInfo& info);
};

struct DetectionPostProcessLayer final : DeferredLayer {
  DetectionPostProcessLayer(const SubStream& scores, const DetectionPostProcessLayerInfo& info,
                            ITensorAccessorUPtr anchors,
                            const QuantizationInfo& anchors_quantization = {});
};

struct BoundingBoxTransformLayer final : DeferredLayer {
  BoundingBoxTransformLayer(const SubStream& boxes, const SubStream& deltas,
                            const BoundingBoxTransformInfo& info);
};

struct GenerateProposalsLayer final : DeferredLayer {
  GenerateProposalsLayer(const SubStream& scores, const SubStream& deltas, const SubStream& anchors,
                         const GenerateProposalsInfo& info);
};

struct ROIAlignLayer final : DeferredLayer {
  ROIAlignLayer(const SubStream& input, const SubStream& regions, const ROIPoolingLayerInfo& info);
};

}  // namespace frontend
}  // namespace graph
}  // namespace arm_compute
