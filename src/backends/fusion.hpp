#pragma once

#include <span>
#include <string>
#include <vector>

#include "graph/ir.hpp"

namespace junco::backends {

/// A node, with the nodes after it that its kernel's epilogue takes over.
struct Fused {
  const ir::Node* node = nullptr;
  ir::ValueId output = ir::no_value;
  std::string source = {};
  // Of a float32 Conv or MatMul, in the order in which they apply.
  ir::ValueId bias = ir::no_value;      ///< a constant row, for one with no bias of its own
  ir::ValueId residual = ir::no_value;  ///< of the result's type
  std::vector<float> slopes = {};       ///< for each channel's negative values
  /// Comes last, and replaces the node's own.
  Activation activation = {};
};

/// Identity for an operator with no such field.
Activation activation_of(const Op& op);

/// In an order in which they can run. `uses` is `ir::count_uses` of the graph.
std::vector<Fused> fuse_epilogues(const ir::Graph& graph, std::span<const ir::Node> nodes,
                                  const std::vector<int>& uses);

}  // namespace junco::backends
