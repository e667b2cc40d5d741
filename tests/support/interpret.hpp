#pragma once

#include <vector>

#include "graph/ir.hpp"

namespace junco::test {

/// Runs each node's reference in turn, with no plan and no rewrite, and returns the outputs.
std::vector<Tensor> interpret(const ir::Graph& graph, const std::vector<Tensor>& inputs);

}  // namespace junco::test
