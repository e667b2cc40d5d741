#pragma once

#include <vector>

#include "graph/ir.hpp"
#include "ops/operand.hpp"

namespace junco::ir {

/// When an input's values, and not just its shape, select a plan.
enum class Keyed {
  never,
  if_small,  ///< they reach a shape through other nodes; a large input would make a poor key
  always,    ///< they are a shape operand
};

/// One entry for each input.
std::vector<Keyed> find_keyed_inputs(const Graph& graph);

bool is_keyed(Keyed keyed, const Tensor& input);

/// The graph for inputs of these shapes, and for these values of the keyed ones. Shape arithmetic
/// is folded away, and only shapes that depend on data stay unknown. Throws BadInput.
Graph specialize(Graph graph, ops::Tensors inputs, const std::vector<Keyed>& keyed);

}  // namespace junco::ir
