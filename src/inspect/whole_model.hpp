#pragma once

#include "inspect/watch.hpp"

namespace junco::inspect {

/// Compares a plan's outputs with those of the graph as it is written, which finds a faulty
/// rewrite.
std::optional<Difference> check_outputs(const ir::Graph& graph, ops::Tensors inputs,
                                        ops::Tensors outputs, const Trial& trial);

}  // namespace junco::inspect
