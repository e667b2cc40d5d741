#pragma once

#include <string>
#include <vector>

#include "armnn/INetwork.hpp"
#include "armnn/IStrategy.hpp"
#include "armnn/utility/IgnoreUnused.hpp"

namespace armnn {

struct ThrowingStrategy {
  void Apply(const std::string& message = "") { throw UnimplementedException(message); }
};

struct NoThrowStrategy {
  void Apply(const std::string& /*message*/) {}
};

/// Hands the name of each layer's type to `Fallback`. Derive from it to treat some layers yourself.
template <class Fallback>
class StrategyBase : public IStrategy {
 public:
  void ExecuteStrategy(const IConnectableLayer* layer, const BaseDescriptor& /*descriptor*/,
                       const std::vector<ConstTensor>& /*constants*/, const char* /*name*/,
                       LayerBindingId /*id*/ = 0) override {
    m_DefaultStrategy.Apply(GetLayerTypeAsCString(layer->GetType()));
  }

 protected:
  ~StrategyBase() override = default;

  Fallback m_DefaultStrategy;
};

}  // namespace armnn
