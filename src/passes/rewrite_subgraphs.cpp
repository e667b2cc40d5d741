#include "graph/control.hpp"
#include "junco/error.hpp"
#include "passes/passes.hpp"

namespace junco::passes {

void rewrite_subgraphs(ir::Graph& graph) {
  ir::change_subgraphs(graph, [](ir::Graph& subgraph) {
    const ir::Graph written = subgraph;
    try {
      rewrite_at_load(subgraph);
    } catch (const BadInput&) {
      subgraph = written;  // the fault counts only if a run reaches it
    }
  });
}

}  // namespace junco::passes
