#include "passes/passes.hpp"

namespace junco::passes {

void remove_dead_nodes(ir::Graph& graph) { ir::Editor(graph).finish(); }

}  // namespace junco::passes
