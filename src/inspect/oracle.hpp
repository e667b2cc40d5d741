#pragma once

#include <vector>

#include "graph/ir.hpp"
#include "inspect/inspect.hpp"

namespace junco::inspect {

/// Works a graph's values out with the operators' references, when they are asked for.
class Oracle {
 public:
  /// `graph` outlives the oracle. `inputs` includes the state, and is copied.
  Oracle(const ir::Graph& graph, ops::Tensors inputs);

  /// Whether it is the result of one of the graph's nodes.
  bool computes(ir::ValueId id) const;
  const Tensor& value(ir::ValueId id);
  /// Later values are worked out from this one, and their excerpts start at it.
  void accept(ir::ValueId id, const Tensor& tensor);
  /// Whether floats are computed between the accepted values and this one.
  bool passes_through_floats(ir::ValueId id) const;
  /// Sets the excerpt that ends in this value, which has been worked out, and its inputs.
  void add_excerpt(ir::ValueId id, Difference& difference) const;

 private:
  /// In the graph's order, back to the values for which `is_given`.
  template <class Predicate>
  std::vector<const ir::Node*> nodes_leading_to(ir::ValueId id, const Predicate& is_given) const;
  std::vector<const ir::Node*> excerpt_nodes(ir::ValueId id) const;

  const ir::Graph& graph_;
  std::vector<int> producers_;
  std::vector<Tensor> values_;
  std::vector<bool> is_accepted_;
};

}  // namespace junco::inspect
