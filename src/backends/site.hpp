#pragma once

#include <vector>

#include "graph/composites.hpp"
#include "graph/symbolic/values.hpp"

namespace junco::backends {

/// A node, and the graph around it.
struct Site {
  const ir::Graph& graph;
  const ir::Node& node;

  ir::ValueId id(std::size_t i) const {
    return i < node.inputs.size() ? node.inputs[i] : ir::no_value;
  }
  const TensorType& input(std::size_t i) const { return graph.type(node.inputs[i]); }
  const TensorType& output() const { return graph.type(node.outputs[0]); }
  /// Null unless the operand is given and constant.
  const Tensor* constant(std::size_t i) const { return graph.constant(id(i)); }
  std::vector<ops::Operand> operands() const { return ir::operands_of(graph, node); }
};

/// Whether the result's number of rows, and not their length, differs from one plan to another.
inline bool has_open_rows(const Site& site) {
  const ir::Value& result = site.graph.values[site.node.outputs[0]];
  return ir::has_open_dims(result) && result.symbolic->dims.back().is_constant();
}

}  // namespace junco::backends
