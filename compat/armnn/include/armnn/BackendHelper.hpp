#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "armnn/BackendOptions.hpp"
#include "armnn/BackendRegistry.hpp"
#include "armnn/Descriptors.hpp"
#include "armnn/LstmParams.hpp"
#include "armnn/QuantizedLstmParams.hpp"

namespace armnn {

/// Answers whether Optimize would take a layer with this backend alone in its list.
class LayerSupportHandle {
  using Info = const TensorInfo&;
  using Infos = std::vector<const TensorInfo*>;
  using Reason = Optional<std::string&>;

 public:
  explicit LayerSupportHandle(BackendId backend) : backend_(std::move(backend)) {}

  bool IsBackendRegistered() const;
  // Older programs hold it as a pointer.
  const LayerSupportHandle* operator->() const { return this; }
  explicit operator bool() const { return IsBackendRegistered(); }

#define JUNCO_UNARY(Layer)                                                                \
  bool Is##Layer##Supported(Info input, Info output, const Layer##Descriptor& descriptor, \
                            Reason reason = {}) const {                                   \
    return supports(LayerType::Layer, descriptor, {&input}, {&output}, reason);           \
  }
#define JUNCO_PLAIN_UNARY(Layer)                                                      \
  bool Is##Layer##Supported(Info input, Info output, Reason reason = {}) const {      \
    return supports(LayerType::Layer, NullDescriptor(), {&input}, {&output}, reason); \
  }
#define JUNCO_BINARY(Layer)                                                                   \
  bool Is##Layer##Supported(Info a, Info b, Info output, const Layer##Descriptor& descriptor, \
                            Reason reason = {}) const {                                       \
    return supports(LayerType::Layer, descriptor, {&a, &b}, {&output}, reason);               \
  }
#define JUNCO_PLAIN_BINARY(Layer)                                                     \
  bool Is##Layer##Supported(Info a, Info b, Info output, Reason reason = {}) const {  \
    return supports(LayerType::Layer, NullDescriptor(), {&a, &b}, {&output}, reason); \
  }
#define JUNCO_CONVOLUTION(Query, Layer)                                                           \
  bool Is##Query##Supported(Info input, Info output, const Layer##Descriptor& descriptor,         \
                            Info weights, const Optional<TensorInfo>& biases, Reason reason = {}) \
      const {                                                                                     \
    return supports(LayerType::Layer, descriptor,                                                 \
                    {&input, &weights, biases ? &biases.value() : nullptr}, {&output}, reason);   \
  }

  // clang-format off
  JUNCO_UNARY(Activation) JUNCO_UNARY(ArgMinMax) JUNCO_UNARY(BatchToSpaceNd)
  JUNCO_UNARY(BroadcastTo) JUNCO_UNARY(ChannelShuffle) JUNCO_UNARY(DepthToSpace)
  JUNCO_UNARY(ElementwiseUnary) JUNCO_UNARY(Fill) JUNCO_UNARY(InstanceNormalization)
  JUNCO_UNARY(L2Normalization) JUNCO_UNARY(LogSoftmax) JUNCO_UNARY(Mean) JUNCO_UNARY(Normalization)
  JUNCO_UNARY(Pad) JUNCO_UNARY(Permute) JUNCO_UNARY(Pooling2d) JUNCO_UNARY(Pooling3d)
  JUNCO_UNARY(Reduce) JUNCO_UNARY(Reshape) JUNCO_UNARY(Resize) JUNCO_UNARY(Slice)
  JUNCO_UNARY(Softmax) JUNCO_UNARY(SpaceToBatchNd) JUNCO_UNARY(SpaceToDepth)
  JUNCO_UNARY(StridedSlice) JUNCO_UNARY(Tile) JUNCO_UNARY(Transpose)
  JUNCO_PLAIN_UNARY(Cast) JUNCO_PLAIN_UNARY(Dequantize) JUNCO_PLAIN_UNARY(Floor)
  JUNCO_PLAIN_UNARY(Quantize) JUNCO_PLAIN_UNARY(Rank) JUNCO_PLAIN_UNARY(Shape)
  JUNCO_BINARY(BatchMatMul) JUNCO_BINARY(Comparison) JUNCO_BINARY(ElementwiseBinary)
  JUNCO_BINARY(Gather) JUNCO_BINARY(LogicalBinary)
  JUNCO_PLAIN_BINARY(Addition) JUNCO_PLAIN_BINARY(Division) JUNCO_PLAIN_BINARY(GatherNd)
  JUNCO_PLAIN_BINARY(Maximum) JUNCO_PLAIN_BINARY(Merge) JUNCO_PLAIN_BINARY(Minimum)
  JUNCO_PLAIN_BINARY(Multiplication) JUNCO_PLAIN_BINARY(Prelu) JUNCO_PLAIN_BINARY(ReverseV2)
  JUNCO_PLAIN_BINARY(Subtraction)
  JUNCO_CONVOLUTION(Convolution2d, Convolution2d)
  JUNCO_CONVOLUTION(Convolution3d, Convolution3d)
  JUNCO_CONVOLUTION(DepthwiseConvolution, DepthwiseConvolution2d)
  JUNCO_CONVOLUTION(DilatedDepthwiseConvolution, DepthwiseConvolution2d)
  JUNCO_CONVOLUTION(TransposeConvolution2d, TransposeConvolution2d)
  // clang-format on

#undef JUNCO_UNARY
#undef JUNCO_PLAIN_UNARY
#undef JUNCO_BINARY
#undef JUNCO_PLAIN_BINARY
#undef JUNCO_CONVOLUTION

                                                              bool IsInputSupported(
                                                                  Info tensor,
                                                                  Reason reason = {}) const {
    return holds(tensor, reason);
  }
  bool IsOutputSupported(Info tensor, Reason reason = {}) const { return holds(tensor, reason); }
  bool IsConstantSupported(Info tensor, Reason reason = {}) const { return holds(tensor, reason); }
  bool IsLogicalUnarySupported(Info input, Info output,
                               const ElementwiseUnaryDescriptor& descriptor,
                               Reason reason = {}) const {
    return supports(LayerType::ElementwiseUnary, descriptor, {&input}, {&output}, reason);
  }
  bool IsBatchNormalizationSupported(Info input, Info output, Info mean, Info variance, Info beta,
                                     Info gamma, const BatchNormalizationDescriptor& descriptor,
                                     Reason reason = {}) const {
    return supports(LayerType::BatchNormalization, descriptor,
                    {&input, &mean, &variance, &beta, &gamma}, {&output}, reason);
  }
  bool IsFullyConnectedSupported(Info input, Info output, Info weights, Info biases,
                                 const FullyConnectedDescriptor& descriptor,
                                 Reason reason = {}) const {
    return supports(LayerType::FullyConnected, descriptor, {&input, &weights, &biases}, {&output},
                    reason);
  }
  bool IsScatterNdSupported(Info input, Info indices, Info updates, Info output,
                            const ScatterNdDescriptor& descriptor, Reason reason = {}) const {
    return supports(LayerType::ScatterNd, descriptor, {&input, &indices, &updates}, {&output},
                    reason);
  }
  bool IsDetectionPostProcessSupported(Info encodings, Info scores, Info anchors, Info boxes,
                                       Info classes, Info best_scores, Info count,
                                       const DetectionPostProcessDescriptor& descriptor,
                                       Reason reason = {}) const {
    return supports(LayerType::DetectionPostProcess, descriptor, {&encodings, &scores, &anchors},
                    {&boxes, &classes, &best_scores, &count}, reason);
  }
  bool IsConcatSupported(const Infos& inputs, Info output, const ConcatDescriptor& descriptor,
                         Reason reason = {}) const {
    return supports(LayerType::Concat, descriptor, inputs, {&output}, reason);
  }
  bool IsStackSupported(const Infos& inputs, Info output, const StackDescriptor& descriptor,
                        Reason reason = {}) const {
    return supports(LayerType::Stack, descriptor, inputs, {&output}, reason);
  }
  bool IsStandInSupported(const Infos& inputs, const Infos& outputs,
                          const StandInDescriptor& descriptor, Reason reason = {}) const {
    return supports(LayerType::StandIn, descriptor, inputs, outputs, reason);
  }
  bool IsSwitchSupported(Info input, Info condition, Info if_false, Info if_true,
                         Reason reason = {}) const {
    return supports(LayerType::Switch, NullDescriptor(), {&input, &condition},
                    {&if_false, &if_true}, reason);
  }
  bool IsSplitterSupported(Info input,
                           const std::vector<std::reference_wrapper<TensorInfo>>& outputs,
                           const ViewsDescriptor& descriptor, Reason reason = {}) const;
  bool IsLstmSupported(Info input, Info hidden, Info cell, Info scratch, Info next_hidden,
                       Info next_cell, Info output, const LstmDescriptor& descriptor,
                       const LstmInputParamsInfo& parameters, Reason reason = {}) const;
  bool IsUnidirectionalSequenceLstmSupported(Info input, Info hidden, Info cell, Info next_hidden,
                                             Info next_cell, Info output,
                                             const LstmDescriptor& descriptor,
                                             const LstmInputParamsInfo& parameters,
                                             Reason reason = {}) const;
  bool IsQLstmSupported(Info input, Info hidden, Info cell, Info next_hidden, Info next_cell,
                        Info output, const QLstmDescriptor& descriptor,
                        const LstmInputParamsInfo& parameters, Reason reason = {}) const;
  bool IsQuantizedLstmSupported(Info input, Info cell, Info hidden, Info next_cell, Info output,
                                const QuantizedLstmInputParamsInfo& parameters,
                                Reason reason = {}) const;

 private:
  /// `operands` are the input slots and then the layer's own tensors. Null is one that is left out.
  bool supports(LayerType type, const BaseDescriptor& descriptor, const Infos& operands,
                const Infos& outputs, Reason reason) const;
  bool holds(Info tensor, Reason reason) const;

  BackendId backend_;
};

inline LayerSupportHandle GetILayerSupportByBackendId(const BackendId& backend) {
  return LayerSupportHandle(backend);
}

// A capability is a named value. A backend that is not registered has none.

Optional<const BackendOptions::BackendOption> GetCapability(const std::string& name,
                                                            const BackendCapabilities& all);
Optional<const BackendOptions::BackendOption> GetCapability(const std::string& name,
                                                            const BackendId& backend);

/// Whether there is one of that name, type and value.
bool HasMatchingCapability(const BackendOptions::BackendOption& wanted,
                           const BackendCapabilities& all);
bool HasMatchingCapability(const BackendOptions::BackendOption& wanted, const BackendId& backend);

/// Whether there is one of that name, whatever its value.
inline bool HasCapability(const std::string& name, const BackendCapabilities& all) {
  return GetCapability(name, all).has_value();
}
inline bool HasCapability(const std::string& name, const BackendId& backend) {
  return GetCapability(name, backend).has_value();
}

// The older name of HasMatchingCapability.
inline bool HasCapability(const BackendOptions::BackendOption& wanted,
                          const BackendCapabilities& all) {
  return HasMatchingCapability(wanted, all);
}
inline bool HasCapability(const BackendOptions::BackendOption& wanted, const BackendId& backend) {
  return HasMatchingCapability(wanted, backend);
}

/// No backend caches in files that the program opens.
inline unsigned int GetNumberOfCacheFiles(const BackendId& /*backend*/) { return 0; }

}  // namespace armnn
