#pragma once

#include <vector>

#include "armnn/Descriptors.hpp"
#include "armnn/IConnectableLayer.hpp"

namespace armnn {

/// What `ExecuteStrategy` calls for each layer of a network.
class IStrategy {
 public:
  /// `descriptor` is of the type that the layer was added with. `constants` are the tensors that it
  /// holds, and `id` is the binding of an Input or an Output.
  virtual void ExecuteStrategy(const IConnectableLayer* layer, const BaseDescriptor& descriptor,
                               const std::vector<ConstTensor>& constants, const char* name,
                               LayerBindingId id = 0) = 0;
  /// For the program to call. No network does.
  virtual void FinishStrategy() {}

 protected:
  IStrategy() = default;
  virtual ~IStrategy() = default;
};

}  // namespace armnn
