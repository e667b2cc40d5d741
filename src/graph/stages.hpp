#pragma once

#include <optional>
#include <vector>

#include "graph/ir.hpp"

namespace junco::ir {

/// What is left of a graph after its first stage. Ids mean the same in all the parts.
struct Remainder {
  /// Nodes that depend on data. Their operands are the first stage's outputs, or constants.
  std::vector<Node> boundary;
  /// The rest, which is planned when it is reached. Each of its inputs is an output of the first
  /// stage or a result of the boundary; its outputs are those of the whole graph.
  Graph rest;
};

/// Cuts a specialized graph down to its first stage: the nodes whose shapes are all static.
/// Returns nothing, and changes nothing, if that is the whole graph.
std::optional<Remainder> split_first_stage(Graph& graph);

}  // namespace junco::ir
