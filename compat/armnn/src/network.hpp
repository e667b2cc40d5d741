#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "armnn/INetwork.hpp"
#include "junco/tensor.hpp"

// The network as a program builds it.

namespace armnn::detail {

struct Layer;
struct OutputSlot;
struct Parsed;

struct InputSlot final : IInputSlot {
  InputSlot(Layer& layer, unsigned int position) : owner(layer), index(position) {}

  const IOutputSlot* GetConnection() const override;
  IOutputSlot* GetConnection() override;
  const IConnectableLayer& GetOwningIConnectableLayer() const override;
  IConnectableLayer& GetOwningIConnectableLayer() override;
  unsigned int GetSlotIndex() const override { return index; }
  void SetTensorInfo(const TensorInfo& info) override { own_info = info; }
  const TensorInfo& GetTensorInfo() const override;
  bool IsTensorInfoSet() const override;
  bool IsTensorInfoOverridden() const override { return own_info.has_value(); }

  Layer& owner;
  unsigned int index;
  OutputSlot* source = nullptr;
  std::optional<TensorInfo> own_info;
};

struct OutputSlot final : IOutputSlot {
  OutputSlot(Layer& layer, unsigned int position) : owner(layer), index(position) {}

  int Connect(IInputSlot& destination) override;
  void Disconnect(IInputSlot& destination) override;
  unsigned int GetNumConnections() const override { return destinations.size(); }
  const IInputSlot* GetConnection(unsigned int position) const override;
  IInputSlot* GetConnection(unsigned int position) override;
  void SetTensorInfo(const TensorInfo& given) override { info = given; }
  const TensorInfo& GetTensorInfo() const override;
  bool IsTensorInfoSet() const override;
  unsigned int CalculateIndexOnOwner() const override { return index; }
  LayerGuid GetOwningLayerGuid() const override;
  const IConnectableLayer& GetOwningIConnectableLayer() const override;
  IConnectableLayer& GetOwningIConnectableLayer() override;

  Layer& owner;
  unsigned int index;
  std::vector<InputSlot*> destinations;
  /// Inference fills it in, also through a network that is const.
  mutable std::optional<TensorInfo> info;
};

/// A copy of a tensor that was passed with a layer.
struct Held {
  TensorInfo info;
  junco::Tensor bytes;  ///< converts to false for an optional one that was left out
};

/// Null gives one that is left out.
Held hold(const ConstTensor* tensor);

struct Layer final : IConnectableLayer {
  explicit Layer(const Network& owner) : network(owner) {}

  const char* GetName() const override { return name.c_str(); }
  LayerType GetType() const override { return type; }
  LayerGuid GetGuid() const override { return guid; }
  const BaseDescriptor& GetParameters() const override { return *descriptor; }
  unsigned int GetNumInputSlots() const override { return inputs.size(); }
  unsigned int GetNumOutputSlots() const override { return outputs.size(); }
  const IInputSlot& GetInputSlot(unsigned int index) const override;
  IInputSlot& GetInputSlot(unsigned int index) override;
  const IOutputSlot& GetOutputSlot(unsigned int index) const override;
  IOutputSlot& GetOutputSlot(unsigned int index) override;
  std::vector<TensorShape> InferOutputShapes(const std::vector<TensorShape>& shapes) const override;
  void ExecuteStrategy(IStrategy& strategy) const override;
  void BackendSelectionHint(Optional<BackendId> /*backend*/) override {}

  /// Such as `Convolution2d layer "stem"`.
  std::string description() const;
  template <class Descriptor>
  const Descriptor& parameters() const {
    return static_cast<const Descriptor&>(*descriptor);
  }

  const Network& network;
  LayerType type = LayerType::Input;
  std::string name;
  LayerGuid guid = 0;
  LayerBindingId binding = 0;  ///< of an input or an output
  std::shared_ptr<const BaseDescriptor> descriptor;
  std::deque<InputSlot> inputs;
  std::deque<OutputSlot> outputs;
  /// Its formula takes these after the input slots.
  std::vector<Held> held;
};

struct Network {
  Layer& add(LayerType type, std::shared_ptr<const BaseDescriptor> descriptor, const char* name,
             unsigned int inputs, unsigned int outputs, std::vector<Held> held);
  /// Adds a layer that is connected to its sources, and has its outputs set.
  Layer& append(LayerType type, std::shared_ptr<const BaseDescriptor> descriptor,
                const std::string& name, const std::vector<OutputSlot*>& sources,
                const std::vector<std::optional<TensorInfo>>& outputs, std::vector<Held> held = {});
  OutputSlot& append_constant(const Held& held, const std::string& name = {});

  bool infers_shapes = false;
  bool allows_expanded_dims = false;
  std::deque<Layer> layers;
  /// A network that a parser made has this, and no layers.
  std::shared_ptr<const Parsed> parsed;
  /// The same model as layers, once a strategy has asked for them.
  mutable std::unique_ptr<const Network> raised;
  mutable std::once_flag is_raised;
};

/// Between the public classes and what they hold.
struct Access {
  static Network& network_of(const INetwork& network) { return *network.network_; }
  static IOptimizedNetworkPtr wrap(std::shared_ptr<const Compiled> compiled,
                                   std::shared_ptr<const Network> network) {
    IOptimizedNetworkPtr optimized(new IOptimizedNetwork(std::move(compiled)),
                                   &IOptimizedNetwork::Destroy);
    optimized->network_ = std::move(network);
    return optimized;
  }
  static const auto& compiled_of(const IOptimizedNetwork& network) { return network.compiled_; }
};

LayerGuid new_guid();

/// Whether the option `name` of the pseudo-backend `group` is there, and true.
bool is_enabled(const std::vector<BackendOptions>& options, const char* group, const char* name);

}  // namespace armnn::detail
