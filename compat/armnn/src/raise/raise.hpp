#pragma once

#include <memory>
#include <optional>
#include <string>

#include "armnn/src/network.hpp"
#include "junco/graph.hpp"

// The opposite of lowering: from a parsed model's nodes to Arm NN's layers. Only the serializer and
// the strategies need those. Optimize takes the nodes as they are.

namespace armnn::detail::raise {

struct Raised {
  /// A node that no layers can replace is a StandIn there.
  std::unique_ptr<Network> network;
  /// Names the first such node and says why. Empty if there is none.
  std::string obstacle;
  /// Whether a recurrent node keeps its state from run to run, where its layers start from zeros.
  bool resets_state;
};

Raised raise(const Parsed& parsed);

/// TFLite's detection operator is one layer, but Junco's reader makes dozens of nodes of it. A
/// model for which `has_detection` holds is read once more, with options that keep it as one node.
bool has_detection(const junco::Graph& graph);
junco::Options options_that_keep_detection();

}  // namespace armnn::detail::raise
