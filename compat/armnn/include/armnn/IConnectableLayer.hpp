#pragma once

#include <vector>

#include "armnn/descriptors/Base.hpp"

// An index out of range throws InvalidArgumentException.

namespace armnn {

class IConnectableLayer;
class IOutputSlot;
class IStrategy;

class IInputSlot {
 public:
  /// Null until it is connected.
  virtual const IOutputSlot* GetConnection() const = 0;
  virtual IOutputSlot* GetConnection() = 0;
  virtual const IConnectableLayer& GetOwningIConnectableLayer() const = 0;
  virtual IConnectableLayer& GetOwningIConnectableLayer() = 0;
  virtual unsigned int GetSlotIndex() const = 0;

  /// Makes the layer read the connected tensor's bytes as another tensor of the same size.
  virtual void SetTensorInfo(const TensorInfo& info) = 0;
  virtual const TensorInfo& GetTensorInfo() const = 0;
  virtual bool IsTensorInfoSet() const = 0;
  virtual bool IsTensorInfoOverridden() const = 0;

 protected:
  ~IInputSlot() = default;
};

class IOutputSlot {
 public:
  /// Returns the new connection's index. The destination must be free, and in the same network.
  virtual int Connect(IInputSlot& destination) = 0;
  virtual void Disconnect(IInputSlot& destination) = 0;
  virtual unsigned int GetNumConnections() const = 0;
  virtual const IInputSlot* GetConnection(unsigned int index) const = 0;
  virtual IInputSlot* GetConnection(unsigned int index) = 0;

  virtual void SetTensorInfo(const TensorInfo& info) = 0;
  virtual const TensorInfo& GetTensorInfo() const = 0;
  /// In a network that infers shapes, this first infers the layer's, if its inputs have theirs.
  virtual bool IsTensorInfoSet() const = 0;

  virtual unsigned int CalculateIndexOnOwner() const = 0;
  virtual LayerGuid GetOwningLayerGuid() const = 0;
  virtual const IConnectableLayer& GetOwningIConnectableLayer() const = 0;
  virtual IConnectableLayer& GetOwningIConnectableLayer() = 0;

 protected:
  ~IOutputSlot() = default;
};

class IConnectableLayer {
 public:
  virtual const char* GetName() const = 0;
  virtual LayerType GetType() const = 0;
  virtual LayerGuid GetGuid() const = 0;
  virtual const BaseDescriptor& GetParameters() const = 0;

  virtual unsigned int GetNumInputSlots() const = 0;
  virtual unsigned int GetNumOutputSlots() const = 0;
  virtual const IInputSlot& GetInputSlot(unsigned int index) const = 0;
  virtual IInputSlot& GetInputSlot(unsigned int index) = 0;
  virtual const IOutputSlot& GetOutputSlot(unsigned int index) const = 0;
  virtual IOutputSlot& GetOutputSlot(unsigned int index) = 0;

  /// Throws LayerValidationException if the shapes do not suit the layer.
  virtual std::vector<TensorShape> InferOutputShapes(
      const std::vector<TensorShape>& input_shapes) const = 0;
  /// Calls the strategy for this layer.
  virtual void ExecuteStrategy(IStrategy& strategy) const = 0;
  /// Has no effect: the list that Optimize is given decides.
  virtual void BackendSelectionHint(Optional<BackendId> backend) = 0;

 protected:
  ~IConnectableLayer() = default;
};

}  // namespace armnn
