#include <cstring>

#include "armnn/src/held.hpp"
#include "armnn/src/layers/lstm_parameters.hpp"
#include "armnn/src/network.hpp"
#include "armnn/src/types.hpp"

// INetwork's functions that add a layer: each says what slots it has and what tensors it holds.

namespace armnn {

detail::Held detail::hold(const ConstTensor* tensor) {
  if (tensor == nullptr) return {};
  const junco::Shape shape = detail::shape_in_memory(tensor->GetShape());
  detail::check(shape.is_static(), "a constant tensor needs a whole shape, not {}",
                to_string(shape));
  detail::check<NullPointerException>(tensor->GetMemoryArea() != nullptr || shape.elements() == 0,
                                      "a constant tensor of shape {} has no memory",
                                      to_string(shape));
  Held held = {tensor->GetInfo(), junco::Tensor({junco::DType::u8, {tensor->GetNumBytes()}})};
  if (shape.elements() > 0)
    std::memcpy(held.bytes.mutable_data(), tensor->GetMemoryArea(), held.bytes.bytes());
  return held;
}

namespace {

using detail::Held;
using detail::Network;
using Name = const char*;

std::vector<Held> hold_all(const std::vector<const ConstTensor*>& tensors) {
  std::vector<Held> held;
  held.reserve(tensors.size());
  for (const ConstTensor* tensor : tensors) held.push_back(detail::hold(tensor));
  return held;
}

template <class Descriptor>
detail::Layer* add(Network& network, LayerType type, const Descriptor& descriptor, Name name,
                   unsigned int inputs, unsigned int outputs = 1,
                   const std::vector<const ConstTensor*>& tensors = {}) {
  return &network.add(type, std::make_unique<Descriptor>(descriptor), name, inputs, outputs,
                      hold_all(tensors));
}

detail::Layer* add_binding(Network& network, LayerType type, LayerBindingId id, Name name) {
  for (const detail::Layer& layer : network.layers) {
    if (layer.type != type || layer.binding != id) continue;
    detail::fail("the binding id {} is taken by {}", id, layer.description());
  }
  const bool is_input = type == LayerType::Input;
  detail::Layer* layer =
      add(network, type, NullDescriptor(), name, is_input ? 0 : 1, is_input ? 1 : 0);
  layer->binding = id;
  return layer;
}

template <class Descriptor>
detail::Layer* add_with_weights(Network& network, LayerType type, const Descriptor& descriptor,
                                const ConstTensor& weights, const Optional<ConstTensor>& biases,
                                Name name) {
  detail::check(biases || !descriptor.m_BiasEnabled,
                "{} layer: the bias is enabled, but none is given", GetLayerTypeAsCString(type));
  return add(network, type, descriptor, name, 1, 1,
             {&weights, descriptor.m_BiasEnabled ? &biases.value() : nullptr});
}

/// Depthwise weights [M, I, H, W] with a scale for each of the I * M results have no axis that the
/// scales lie along. As [1, H, W, I * M] they do.
void give_scales_an_axis(Held& weights) {
  const TensorInfo& info = weights.info;
  const bool is_older = info.GetNumDimensions() == 4 && info.HasMultipleQuantizationScales() &&
                        info.GetQuantizationDim() == Optional<unsigned int>(0);
  if (is_older) weights = detail::to_newer_depthwise(weights);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define JUNCO_PLAIN_LAYER(Type, inputs, outputs)                                     \
  IConnectableLayer* INetwork::Add##Type##Layer(Name name) {                         \
    return add(*network_, LayerType::Type, NullDescriptor(), name, inputs, outputs); \
  }
#define JUNCO_LAYER(Type, inputs, outputs)                                                       \
  IConnectableLayer* INetwork::Add##Type##Layer(const Type##Descriptor& descriptor, Name name) { \
    return add(*network_, LayerType::Type, descriptor, name, inputs, outputs);                   \
  }
#define JUNCO_OLDER_LAYER(Old, New, ...)                    \
  IConnectableLayer* INetwork::Add##Old##Layer(Name name) { \
    return Add##New##Layer(__VA_ARGS__, name);              \
  }
#define JUNCO_SHORTER_FORMS(Type)                                                        \
  IConnectableLayer* INetwork::Add##Type##Layer(const Type##Descriptor& descriptor,      \
                                                const ConstTensor& weights,              \
                                                const ConstTensor& biases, Name name) {  \
    return Add##Type##Layer(descriptor, weights, Optional<ConstTensor>(biases), name);   \
  }                                                                                      \
  IConnectableLayer* INetwork::Add##Type##Layer(const Type##Descriptor& descriptor,      \
                                                const ConstTensor& weights, Name name) { \
    return Add##Type##Layer(descriptor, weights, Optional<ConstTensor>(), name);         \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
JUNCO_PLAIN_LAYER(Cast, 1, 1)
JUNCO_PLAIN_LAYER(Dequantize, 1, 1)
JUNCO_PLAIN_LAYER(Floor, 1, 1)
JUNCO_PLAIN_LAYER(Quantize, 1, 1)
JUNCO_PLAIN_LAYER(Rank, 1, 1)
JUNCO_PLAIN_LAYER(Shape, 1, 1)
JUNCO_PLAIN_LAYER(Addition, 2, 1)
JUNCO_PLAIN_LAYER(Division, 2, 1)
JUNCO_PLAIN_LAYER(GatherNd, 2, 1)
JUNCO_PLAIN_LAYER(Maximum, 2, 1)
JUNCO_PLAIN_LAYER(Merge, 2, 1)
JUNCO_PLAIN_LAYER(Minimum, 2, 1)
JUNCO_PLAIN_LAYER(Multiplication, 2, 1)
JUNCO_PLAIN_LAYER(Prelu, 2, 1)
JUNCO_PLAIN_LAYER(ReverseV2, 2, 1)
JUNCO_PLAIN_LAYER(Subtraction, 2, 1)
JUNCO_PLAIN_LAYER(Switch, 2, 2)

JUNCO_LAYER(Activation, 1, 1)
JUNCO_LAYER(ArgMinMax, 1, 1)
JUNCO_LAYER(BatchToSpaceNd, 1, 1)
JUNCO_LAYER(BroadcastTo, 1, 1)
JUNCO_LAYER(ChannelShuffle, 1, 1)
JUNCO_LAYER(DepthToSpace, 1, 1)
JUNCO_LAYER(ElementwiseUnary, 1, 1)
JUNCO_LAYER(Fill, 1, 1)
JUNCO_LAYER(InstanceNormalization, 1, 1)
JUNCO_LAYER(L2Normalization, 1, 1)
JUNCO_LAYER(LogSoftmax, 1, 1)
JUNCO_LAYER(Mean, 1, 1)
JUNCO_LAYER(Normalization, 1, 1)
JUNCO_LAYER(Pad, 1, 1)
JUNCO_LAYER(Permute, 1, 1)
JUNCO_LAYER(Pooling2d, 1, 1)
JUNCO_LAYER(Pooling3d, 1, 1)
JUNCO_LAYER(Reduce, 1, 1)
JUNCO_LAYER(Reshape, 1, 1)
JUNCO_LAYER(Resize, 1, 1)
JUNCO_LAYER(Slice, 1, 1)
JUNCO_LAYER(Softmax, 1, 1)
JUNCO_LAYER(SpaceToBatchNd, 1, 1)
JUNCO_LAYER(SpaceToDepth, 1, 1)
JUNCO_LAYER(StridedSlice, 1, 1)
JUNCO_LAYER(Tile, 1, 1)
JUNCO_LAYER(Transpose, 1, 1)
JUNCO_LAYER(BatchMatMul, 2, 1)
JUNCO_LAYER(Comparison, 2, 1)
JUNCO_LAYER(ElementwiseBinary, 2, 1)
JUNCO_LAYER(Gather, 2, 1)
JUNCO_LAYER(LogicalBinary, 2, 1)
JUNCO_LAYER(ScatterNd, 3, 1)
JUNCO_LAYER(Convolution2d, descriptor.GetNumInputs(), 1)
JUNCO_LAYER(Convolution3d, descriptor.GetNumInputs(), 1)
JUNCO_LAYER(DepthwiseConvolution2d, descriptor.GetNumInputs(), 1)
JUNCO_LAYER(FullyConnected, descriptor.GetNumInputs(), 1)
JUNCO_LAYER(Concat, descriptor.GetNumViews(), 1)
JUNCO_LAYER(Splitter, 1, descriptor.GetNumViews())
JUNCO_LAYER(Stack, descriptor.m_NumInputs, 1)
JUNCO_LAYER(StandIn, descriptor.m_NumInputs, descriptor.m_NumOutputs)

JUNCO_OLDER_LAYER(Abs, ElementwiseUnary, UnaryOperation::Abs)
JUNCO_OLDER_LAYER(Rsqrt, ElementwiseUnary, UnaryOperation::Rsqrt)
JUNCO_OLDER_LAYER(Equal, Comparison, ComparisonOperation::Equal)
JUNCO_OLDER_LAYER(Greater, Comparison, ComparisonOperation::Greater)
JUNCO_OLDER_LAYER(Gather, Gather, GatherDescriptor())

JUNCO_SHORTER_FORMS(Convolution2d)
JUNCO_SHORTER_FORMS(DepthwiseConvolution2d)
JUNCO_SHORTER_FORMS(FullyConnected)
// clang-format on

IConnectableLayer* INetwork::AddInputLayer(LayerBindingId id, Name name) {
  return add_binding(*network_, LayerType::Input, id, name);
}

IConnectableLayer* INetwork::AddOutputLayer(LayerBindingId id, Name name) {
  return add_binding(*network_, LayerType::Output, id, name);
}

IConnectableLayer* INetwork::AddConstantLayer(const ConstTensor& tensor, Name name) {
  return add(*network_, LayerType::Constant, NullDescriptor(), name, 0, 1, {&tensor});
}

IConnectableLayer* INetwork::AddMergerLayer(const MergerDescriptor& descriptor, Name name) {
  return AddConcatLayer(descriptor, name);
}

IConnectableLayer* INetwork::AddResizeBilinearLayer(const ResizeBilinearDescriptor& descriptor,
                                                    Name name) {
  ResizeDescriptor resize;
  resize.m_Method = ResizeMethod::Bilinear;
  resize.m_TargetWidth = descriptor.m_TargetWidth;
  resize.m_TargetHeight = descriptor.m_TargetHeight;
  resize.m_DataLayout = descriptor.m_DataLayout;
  resize.m_AlignCorners = descriptor.m_AlignCorners;
  resize.m_HalfPixelCenters = descriptor.m_HalfPixelCenters;
  return AddResizeLayer(resize, name);
}

IConnectableLayer* INetwork::AddConvolution2dLayer(const Convolution2dDescriptor& descriptor,
                                                   const ConstTensor& weights,
                                                   const Optional<ConstTensor>& biases, Name name) {
  return add_with_weights(*network_, LayerType::Convolution2d, descriptor, weights, biases, name);
}

IConnectableLayer* INetwork::AddTransposeConvolution2dLayer(
    const TransposeConvolution2dDescriptor& descriptor, const ConstTensor& weights,
    const Optional<ConstTensor>& biases, Name name) {
  return add_with_weights(*network_, LayerType::TransposeConvolution2d, descriptor, weights, biases,
                          name);
}

IConnectableLayer* INetwork::AddFullyConnectedLayer(const FullyConnectedDescriptor& descriptor,
                                                    const ConstTensor& weights,
                                                    const Optional<ConstTensor>& biases,
                                                    Name name) {
  return add_with_weights(*network_, LayerType::FullyConnected, descriptor, weights, biases, name);
}

IConnectableLayer* INetwork::AddFullyConnectedLayer(const FullyConnectedDescriptor& descriptor,
                                                    const Optional<ConstTensor>& weights,
                                                    const Optional<ConstTensor>& biases,
                                                    Name name) {
  if (!weights) return AddFullyConnectedLayer(descriptor, name);
  return AddFullyConnectedLayer(descriptor, weights.value(), biases, name);
}

IConnectableLayer* INetwork::AddDepthwiseConvolution2dLayer(
    const DepthwiseConvolution2dDescriptor& descriptor, const ConstTensor& weights,
    const Optional<ConstTensor>& biases, Name name) {
  detail::Layer* layer = add_with_weights(*network_, LayerType::DepthwiseConvolution2d, descriptor,
                                          weights, biases, name);
  give_scales_an_axis(layer->held[0]);
  return layer;
}

IConnectableLayer* INetwork::AddBatchNormalizationLayer(
    const BatchNormalizationDescriptor& descriptor, const ConstTensor& mean,
    const ConstTensor& variance, const ConstTensor& beta, const ConstTensor& gamma, Name name) {
  return add(*network_, LayerType::BatchNormalization, descriptor, name, 1, 1,
             {&mean, &variance, &beta, &gamma});
}

IConnectableLayer* INetwork::AddDetectionPostProcessLayer(
    const DetectionPostProcessDescriptor& descriptor, const ConstTensor& anchors, Name name) {
  return add(*network_, LayerType::DetectionPostProcess, descriptor, name, 2, 4, {&anchors});
}

IConnectableLayer* INetwork::AddLstmLayer(const LstmDescriptor& descriptor,
                                          const LstmInputParams& parameters, Name name) {
  return add(*network_, LayerType::Lstm, descriptor, name, 3, 4, detail::listed(parameters));
}

IConnectableLayer* INetwork::AddUnidirectionalSequenceLstmLayer(const LstmDescriptor& descriptor,
                                                                const LstmInputParams& parameters,
                                                                Name name) {
  return add(*network_, LayerType::UnidirectionalSequenceLstm, descriptor, name, 3, 3,
             detail::listed(parameters));
}

IConnectableLayer* INetwork::AddQLstmLayer(const QLstmDescriptor& descriptor,
                                           const LstmInputParams& parameters, Name name) {
  return add(*network_, LayerType::QLstm, descriptor, name, 3, 3, detail::listed(parameters));
}

IConnectableLayer* INetwork::AddQuantizedLstmLayer(const QuantizedLstmInputParams& parameters,
                                                   Name name) {
  return add(*network_, LayerType::QuantizedLstm, NullDescriptor(), name, 3, 2,
             detail::listed(parameters));
}

}  // namespace armnn
