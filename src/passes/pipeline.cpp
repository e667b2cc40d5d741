#include "passes/passes.hpp"

namespace junco::passes {

void rewrite_at_load(ir::Graph& graph) {
  remove_dead_nodes(graph);
  fold_constants(graph);
  rewrite_subgraphs(graph);
  remove_dead_nodes(graph);
  move_transposes(graph);
  fold_constants(graph);
  remove_dead_nodes(graph);
  absorb_shuffles(graph);
  remove_dead_nodes(graph);
  fold_transposed_factors(graph);
  fold_padding(graph);
  fold_scaling(graph);
  remove_dead_nodes(graph);
  recognize_formulas(graph);
  remove_dead_nodes(graph);
  fold_activations(graph);
  remove_dead_nodes(graph);
  gather_one_hots(graph);
  remove_dead_nodes(graph);
}

void rewrite_after_tracing(ir::Graph& graph) {
  remove_idle_reshapes(graph);
  fold_padding(graph);
  recognize_formulas(graph);  // those that rest on extents which were unknown
  remove_dead_nodes(graph);
}

}  // namespace junco::passes
