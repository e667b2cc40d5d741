#pragma once

#include <vector>

#include "graph/ir.hpp"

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

/// Calls `body` with the operator's struct, if that is one of `Ts`.
template <class... Ts, class Body>
void visit(const Op& op, TypeList<Ts...>, const Body& body) {
  ((op.as<Ts>() != nullptr ? body(*op.as<Ts>()) : void()), ...);
}

}  // namespace junco::backends
