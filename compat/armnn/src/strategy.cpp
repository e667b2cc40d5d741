#include "armnn/IStrategy.hpp"
#include "armnn/src/network.hpp"
#include "armnn/src/raise/raise.hpp"

namespace armnn {
namespace detail {
namespace {

/// A parsed model is shown as layers too. They are made when first asked for, and then kept, since
/// a strategy may keep its pointers.
const Network& with_layers(const Network& network) {
  if (!network.parsed) return network;
  std::call_once(network.is_raised,
                 [&] { network.raised = raise::raise(*network.parsed).network; });
  return *network.raised;
}

/// Inputs come first and outputs last. Otherwise the order is that in which they were added.
void visit_layers(const Network& network, IStrategy& strategy) {
  const auto stage_of = [](const Layer& layer) {
    return layer.type == LayerType::Input ? 0 : layer.type == LayerType::Output ? 2 : 1;
  };
  for (const int stage : {0, 1, 2}) {
    for (const Layer& layer : with_layers(network).layers) {
      if (stage_of(layer) == stage) layer.ExecuteStrategy(strategy);
    }
  }
}

}  // namespace
}  // namespace detail

void INetwork::ExecuteStrategy(IStrategy& strategy) const {
  detail::visit_layers(*network_, strategy);
}

void IOptimizedNetwork::ExecuteStrategy(IStrategy& strategy) const {
  detail::visit_layers(*network_, strategy);
}

}  // namespace armnn
