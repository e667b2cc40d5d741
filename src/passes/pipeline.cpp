#include "passes/passes.hpp"

namespace junco::passes {

void rewrite_at_load(ir::Graph& graph) {
  remove_dead_nodes(graph);
  fold_constants(graph);
  rewrite_subgraphs(graph);
  fold_padding(graph);
  remove_dead_nodes(graph);
  fold_activations(graph);
  remove_dead_nodes(graph);
}

void rewrite_for_plan(ir::Graph& graph) {
  fold_constants(graph);
  fold_padding(graph);
  make_views(graph);
  remove_dead_nodes(graph);
}

}  // namespace junco::passes
