#pragma once

#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "armnn/BackendOptions.hpp"
#include "armnn/Descriptors.hpp"
#include "armnn/IConnectableLayer.hpp"
#include "armnn/IStrategy.hpp"
#include "armnn/Logging.hpp"
#include "armnn/LstmParams.hpp"
#include "armnn/OptimizerOptions.hpp"
#include "armnn/QuantizedLstmParams.hpp"
#include "armnn/backends/ITensorHandle.hpp"
#include "armnn/utility/Assert.hpp"
#include "armnnUtils/CompatibleTypes.hpp"

namespace armnn {
namespace detail {
struct Network;
struct Compiled;
struct Access;
}  // namespace detail

class INetwork;
class IOptimizedNetwork;
using INetworkPtr = std::unique_ptr<INetwork, void (*)(INetwork*)>;
using IOptimizedNetworkPtr = std::unique_ptr<IOptimizedNetwork, void (*)(IOptimizedNetwork*)>;

/// A graph of layers, which it owns. Tensors that are passed with a layer are copied.
class INetwork {
 public:
  static INetwork* CreateRaw(const NetworkOptions& options = {});
  static INetworkPtr Create(const NetworkOptions& options = {});
  static void Destroy(INetwork* network);

  /// Logs the layers, as information.
  Status PrintGraph();
  /// Calls the strategy for each layer: the inputs first, and the outputs last. A parsed model has
  /// the layers that the serializer would store, with a StandIn for any node that has none.
  void ExecuteStrategy(IStrategy& strategy) const;

  IConnectableLayer* AddInputLayer(LayerBindingId id, const char* name = nullptr);
  IConnectableLayer* AddOutputLayer(LayerBindingId id, const char* name = nullptr);
  IConnectableLayer* AddConstantLayer(const ConstTensor& tensor, const char* name = nullptr);

  IConnectableLayer* AddActivationLayer(const ActivationDescriptor& descriptor,
                                        const char* name = nullptr);
  IConnectableLayer* AddComparisonLayer(const ComparisonDescriptor& descriptor,
                                        const char* name = nullptr);
  IConnectableLayer* AddElementwiseBinaryLayer(const ElementwiseBinaryDescriptor& descriptor,
                                               const char* name = nullptr);
  IConnectableLayer* AddElementwiseUnaryLayer(const ElementwiseUnaryDescriptor& descriptor,
                                              const char* name = nullptr);
  IConnectableLayer* AddLogicalBinaryLayer(const LogicalBinaryDescriptor& descriptor,
                                           const char* name = nullptr);
  IConnectableLayer* AddFillLayer(const FillDescriptor& descriptor, const char* name = nullptr);
  IConnectableLayer* AddCastLayer(const char* name = nullptr);
  IConnectableLayer* AddDequantizeLayer(const char* name = nullptr);
  IConnectableLayer* AddFloorLayer(const char* name = nullptr);
  IConnectableLayer* AddPreluLayer(const char* name = nullptr);
  IConnectableLayer* AddQuantizeLayer(const char* name = nullptr);
  // The older forms of Comparison, ElementwiseBinary and ElementwiseUnary.
  IConnectableLayer* AddAbsLayer(const char* name = nullptr);
  IConnectableLayer* AddAdditionLayer(const char* name = nullptr);
  IConnectableLayer* AddDivisionLayer(const char* name = nullptr);
  IConnectableLayer* AddEqualLayer(const char* name = nullptr);
  IConnectableLayer* AddGreaterLayer(const char* name = nullptr);
  IConnectableLayer* AddMaximumLayer(const char* name = nullptr);
  IConnectableLayer* AddMinimumLayer(const char* name = nullptr);
  IConnectableLayer* AddMultiplicationLayer(const char* name = nullptr);
  IConnectableLayer* AddRsqrtLayer(const char* name = nullptr);
  IConnectableLayer* AddSubtractionLayer(const char* name = nullptr);

  // The weights and the bias come on input slots 1 and 2.
  IConnectableLayer* AddConvolution2dLayer(const Convolution2dDescriptor& descriptor,
                                           const char* name = nullptr);
  IConnectableLayer* AddConvolution3dLayer(const Convolution3dDescriptor& descriptor,
                                           const char* name = nullptr);
  IConnectableLayer* AddDepthwiseConvolution2dLayer(
      const DepthwiseConvolution2dDescriptor& descriptor, const char* name = nullptr);
  IConnectableLayer* AddFullyConnectedLayer(const FullyConnectedDescriptor& descriptor,
                                            const char* name = nullptr);
  IConnectableLayer* AddBatchMatMulLayer(const BatchMatMulDescriptor& descriptor,
                                         const char* name = nullptr);
  // They are passed here, and the layer has one input slot.
  IConnectableLayer* AddConvolution2dLayer(const Convolution2dDescriptor& descriptor,
                                           const ConstTensor& weights,
                                           const Optional<ConstTensor>& biases,
                                           const char* name = nullptr);
  IConnectableLayer* AddConvolution2dLayer(const Convolution2dDescriptor& descriptor,
                                           const ConstTensor& weights, const ConstTensor& biases,
                                           const char* name = nullptr);
  IConnectableLayer* AddConvolution2dLayer(const Convolution2dDescriptor& descriptor,
                                           const ConstTensor& weights, const char* name = nullptr);
  IConnectableLayer* AddDepthwiseConvolution2dLayer(
      const DepthwiseConvolution2dDescriptor& descriptor, const ConstTensor& weights,
      const Optional<ConstTensor>& biases, const char* name = nullptr);
  IConnectableLayer* AddDepthwiseConvolution2dLayer(
      const DepthwiseConvolution2dDescriptor& descriptor, const ConstTensor& weights,
      const ConstTensor& biases, const char* name = nullptr);
  IConnectableLayer* AddDepthwiseConvolution2dLayer(
      const DepthwiseConvolution2dDescriptor& descriptor, const ConstTensor& weights,
      const char* name = nullptr);
  IConnectableLayer* AddFullyConnectedLayer(const FullyConnectedDescriptor& descriptor,
                                            const ConstTensor& weights,
                                            const Optional<ConstTensor>& biases,
                                            const char* name = nullptr);
  IConnectableLayer* AddFullyConnectedLayer(const FullyConnectedDescriptor& descriptor,
                                            const ConstTensor& weights, const ConstTensor& biases,
                                            const char* name = nullptr);
  IConnectableLayer* AddFullyConnectedLayer(const FullyConnectedDescriptor& descriptor,
                                            const ConstTensor& weights, const char* name = nullptr);
  IConnectableLayer* AddFullyConnectedLayer(const FullyConnectedDescriptor& descriptor,
                                            const Optional<ConstTensor>& weights,
                                            const Optional<ConstTensor>& biases,
                                            const char* name = nullptr);
  IConnectableLayer* AddTransposeConvolution2dLayer(
      const TransposeConvolution2dDescriptor& descriptor, const ConstTensor& weights,
      const Optional<ConstTensor>& biases, const char* name = nullptr);

  IConnectableLayer* AddArgMinMaxLayer(const ArgMinMaxDescriptor& descriptor,
                                       const char* name = nullptr);
  IConnectableLayer* AddInstanceNormalizationLayer(
      const InstanceNormalizationDescriptor& descriptor, const char* name = nullptr);
  IConnectableLayer* AddL2NormalizationLayer(const L2NormalizationDescriptor& descriptor,
                                             const char* name = nullptr);
  IConnectableLayer* AddLogSoftmaxLayer(const LogSoftmaxDescriptor& descriptor,
                                        const char* name = nullptr);
  IConnectableLayer* AddMeanLayer(const MeanDescriptor& descriptor, const char* name = nullptr);
  IConnectableLayer* AddNormalizationLayer(const NormalizationDescriptor& descriptor,
                                           const char* name = nullptr);
  IConnectableLayer* AddPooling2dLayer(const Pooling2dDescriptor& descriptor,
                                       const char* name = nullptr);
  IConnectableLayer* AddPooling3dLayer(const Pooling3dDescriptor& descriptor,
                                       const char* name = nullptr);
  IConnectableLayer* AddReduceLayer(const ReduceDescriptor& descriptor, const char* name = nullptr);
  IConnectableLayer* AddSoftmaxLayer(const SoftmaxDescriptor& descriptor,
                                     const char* name = nullptr);
  IConnectableLayer* AddBatchNormalizationLayer(const BatchNormalizationDescriptor& descriptor,
                                                const ConstTensor& mean,
                                                const ConstTensor& variance,
                                                const ConstTensor& beta, const ConstTensor& gamma,
                                                const char* name = nullptr);
  IConnectableLayer* AddDetectionPostProcessLayer(const DetectionPostProcessDescriptor& descriptor,
                                                  const ConstTensor& anchors,
                                                  const char* name = nullptr);

  IConnectableLayer* AddBatchToSpaceNdLayer(const BatchToSpaceNdDescriptor& descriptor,
                                            const char* name = nullptr);
  IConnectableLayer* AddBroadcastToLayer(const BroadcastToDescriptor& descriptor,
                                         const char* name = nullptr);
  IConnectableLayer* AddChannelShuffleLayer(const ChannelShuffleDescriptor& descriptor,
                                            const char* name = nullptr);
  IConnectableLayer* AddConcatLayer(const ConcatDescriptor& descriptor, const char* name = nullptr);
  IConnectableLayer* AddDepthToSpaceLayer(const DepthToSpaceDescriptor& descriptor,
                                          const char* name = nullptr);
  IConnectableLayer* AddGatherLayer(const GatherDescriptor& descriptor, const char* name = nullptr);
  IConnectableLayer* AddMergerLayer(const MergerDescriptor& descriptor, const char* name = nullptr);
  IConnectableLayer* AddPadLayer(const PadDescriptor& descriptor, const char* name = nullptr);
  IConnectableLayer* AddPermuteLayer(const PermuteDescriptor& descriptor,
                                     const char* name = nullptr);
  IConnectableLayer* AddReshapeLayer(const ReshapeDescriptor& descriptor,
                                     const char* name = nullptr);
  IConnectableLayer* AddResizeLayer(const ResizeDescriptor& descriptor, const char* name = nullptr);
  IConnectableLayer* AddResizeBilinearLayer(const ResizeBilinearDescriptor& descriptor,
                                            const char* name = nullptr);
  IConnectableLayer* AddScatterNdLayer(const ScatterNdDescriptor& descriptor,
                                       const char* name = nullptr);
  IConnectableLayer* AddSliceLayer(const SliceDescriptor& descriptor, const char* name = nullptr);
  IConnectableLayer* AddSpaceToBatchNdLayer(const SpaceToBatchNdDescriptor& descriptor,
                                            const char* name = nullptr);
  IConnectableLayer* AddSpaceToDepthLayer(const SpaceToDepthDescriptor& descriptor,
                                          const char* name = nullptr);
  IConnectableLayer* AddSplitterLayer(const SplitterDescriptor& descriptor,
                                      const char* name = nullptr);
  IConnectableLayer* AddStackLayer(const StackDescriptor& descriptor, const char* name = nullptr);
  IConnectableLayer* AddStridedSliceLayer(const StridedSliceDescriptor& descriptor,
                                          const char* name = nullptr);
  IConnectableLayer* AddTileLayer(const TileDescriptor& descriptor, const char* name = nullptr);
  IConnectableLayer* AddTransposeLayer(const TransposeDescriptor& descriptor,
                                       const char* name = nullptr);
  IConnectableLayer* AddGatherLayer(const char* name = nullptr);
  IConnectableLayer* AddGatherNdLayer(const char* name = nullptr);
  IConnectableLayer* AddRankLayer(const char* name = nullptr);
  IConnectableLayer* AddReverseV2Layer(const char* name = nullptr);
  IConnectableLayer* AddShapeLayer(const char* name = nullptr);

  IConnectableLayer* AddLstmLayer(const LstmDescriptor& descriptor,
                                  const LstmInputParams& parameters, const char* name = nullptr);
  IConnectableLayer* AddUnidirectionalSequenceLstmLayer(const LstmDescriptor& descriptor,
                                                        const LstmInputParams& parameters,
                                                        const char* name = nullptr);
  IConnectableLayer* AddQLstmLayer(const QLstmDescriptor& descriptor,
                                   const LstmInputParams& parameters, const char* name = nullptr);
  IConnectableLayer* AddQuantizedLstmLayer(const QuantizedLstmInputParams& parameters,
                                           const char* name = nullptr);

  // No backend runs these, so Optimize refuses them.
  IConnectableLayer* AddMergeLayer(const char* name = nullptr);
  IConnectableLayer* AddSwitchLayer(const char* name = nullptr);
  IConnectableLayer* AddStandInLayer(const StandInDescriptor& descriptor,
                                     const char* name = nullptr);

 private:
  friend struct detail::Access;
  explicit INetwork(const NetworkOptions& options);
  ~INetwork();

  std::unique_ptr<detail::Network> network_;
};

/// A network that is ready to load. It needs nothing more of the one that it came from.
class IOptimizedNetwork {
 public:
  static void Destroy(IOptimizedNetwork* network);

  Status PrintGraph();
  Status SerializeToDot(std::ostream& stream) const;
  LayerGuid GetGuid() const;
  std::size_t GetNumInputs() const;
  std::size_t GetNumOutputs() const;
  /// The layers are those that Optimize was given, with all their shapes filled in.
  void ExecuteStrategy(IStrategy& strategy) const;

 private:
  friend struct detail::Access;
  explicit IOptimizedNetwork(std::shared_ptr<const detail::Compiled> compiled);
  ~IOptimizedNetwork();

  std::shared_ptr<const detail::Compiled> compiled_;
  std::shared_ptr<const detail::Network> network_;  // a copy, which a runtime does not keep
};

/// Throws GraphValidationException for a cycle, LayerValidationException for a layer whose slots do
/// not suit it, and InvalidArgumentException if no backend in the list is available or can run a
/// layer. `messages` gets the warnings, and the error.
IOptimizedNetworkPtr Optimize(const INetwork& network, const std::vector<BackendId>& backends,
                              const IDeviceSpec& device, const OptimizerOptionsOpaque& options = {},
                              Optional<std::vector<std::string>&> messages = EmptyOptional());

}  // namespace armnn
