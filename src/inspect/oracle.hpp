#pragma once

#include <optional>
#include <span>
#include <vector>

#include "graph/ir.hpp"
#include "inspect/bounds.hpp"
#include "inspect/inspect.hpp"

namespace junco::inspect {

/// Works a graph's values out with the operators' references, when they are asked for.
class Oracle {
 public:
  /// `graph` outlives the oracle. `inputs` includes the state, and is copied.
  Oracle(const ir::Graph& graph, ops::Tensors inputs, double tolerance);

  /// Whether it is the result of one of the graph's nodes.
  bool computes(ir::ValueId id) const;
  const Tensor& value(ir::ValueId id);
  /// How far rounding since the inputs and the accepted values may take it.
  const Bounds& bounds(ir::ValueId id);
  /// Later values are worked out from this one, which counts as exact.
  void accept(ir::ValueId id, const Tensor& tensor);

  /// The node that computes it.
  const ir::Node& producer(ir::ValueId id) const { return graph_.nodes[producers_[id]]; }
  /// The nodes from the accepted values to this one, in the graph's order.
  std::vector<const ir::Node*> nodes_for(ir::ValueId id) const;
  /// Sets the excerpt and its inputs to such nodes, or the last of them. They have been worked out.
  void add_excerpt(std::span<const ir::Node* const> nodes, ir::ValueId id,
                   Difference& difference) const;

 private:
  /// In the graph's order, back to the values for which `is_given`.
  template <class Predicate>
  std::vector<const ir::Node*> nodes_leading_to(ir::ValueId id, const Predicate& is_given) const;
  std::vector<Tensor> operands_of(const ir::Node& node) const;

  const ir::Graph& graph_;
  double tolerance_;
  std::vector<int> producers_;
  std::vector<Tensor> values_;
  std::vector<std::optional<Bounds>> bounds_;
  std::vector<bool> is_accepted_;
};

}  // namespace junco::inspect
