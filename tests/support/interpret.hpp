#pragma once

#include "graph/control.hpp"
#include "passes/passes.hpp"

namespace junco::test {

using ir::interpret;

/// As a model runs it, with float32 between the nodes that are declared with 16-bit floats.
inline std::vector<Tensor> interpret_model(ir::Graph graph, List<Tensor> inputs) {
  passes::widen_halves(graph);
  return interpret(graph, inputs);
}

}  // namespace junco::test
