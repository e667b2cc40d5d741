#include "graph/propagate.hpp"
#include "passes/passes.hpp"

namespace junco::passes {

void fold_constants(ir::Graph& graph) {
  ir::propagate(graph, std::vector<bool>(graph.values.size(), true));
}

}  // namespace junco::passes
