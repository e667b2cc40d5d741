#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <armnn/INetwork.hpp>

namespace armnn::test {

/// One call of a strategy.
struct Visit {
  const IConnectableLayer* layer;
  const BaseDescriptor* descriptor;
  std::vector<ConstTensor> constants;
  std::string name;
  LayerBindingId id;
};

/// Every call that a network, optimized or not, makes of its strategy.
struct Visits final : IStrategy {
  template <class Network>
  explicit Visits(const Network& network) {
    network.ExecuteStrategy(*this);
  }

  void ExecuteStrategy(const IConnectableLayer* layer, const BaseDescriptor& descriptor,
                       const std::vector<ConstTensor>& constants, const char* name,
                       LayerBindingId id) override {
    all.push_back({layer, &descriptor, constants, name, id});
    types.push_back(layer->GetType());
  }

  Visit first(LayerType type) const {
    return all.at(std::ranges::find(types, type) - types.begin());
  }

  std::vector<Visit> all;
  std::vector<LayerType> types;
};

}  // namespace armnn::test
