#include "graph/control.hpp"
#include "graph/propagate.hpp"
#include "passes/passes.hpp"

namespace junco::passes {

void fold_constants(ir::Graph& graph) {
  do {
    ir::propagate(graph, std::vector<bool>(graph.values.size(), true), ir::OldExtents::keep);
  } while (ir::inline_known_branches(graph));
}

}  // namespace junco::passes
