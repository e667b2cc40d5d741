#include <initializer_list>

#include "graph/control.hpp"
#include "junco/error.hpp"
#include "passes/passes.hpp"

namespace junco::passes {
namespace {

/// Runs the rewrites in turn, with one editor.
void edit(ir::Graph& graph, std::initializer_list<void (*)(ir::Editor&)> rewrites) {
  ir::Editor editor(graph);
  for (const auto rewrite : rewrites) rewrite(editor);
  editor.finish();
}

void simplify_and_lay_out(ir::Graph& graph);

void rewrite_subgraph(ir::Graph& subgraph) {
  const ir::Graph written = subgraph;
  try {
    simplify_and_lay_out(subgraph);
  } catch (const BadInput&) {
    subgraph = written;  // the fault counts only if a run reaches it
  }
}

void simplify_and_lay_out(ir::Graph& graph) {
  edit(graph, {remove_idle_nodes, merge_integer_duplicates, keep_weights_small,
               read_weights_untransposed});
  fold_constants(graph);
  ir::change_subgraphs(graph, rewrite_subgraph);
  edit(graph, {move_transposes});
  fold_constants(graph);
  edit(graph, {absorb_shuffles});
  edit(graph,
       {fold_transposed_factors, fold_padding, fold_scaling, recognize_formulas, fold_activations,
        gather_one_hots, merge_slices, merge_projections, merge_duplicates});
}

}  // namespace

void rewrite_at_load(ir::Graph& graph) {
  if (graph.has_qdq_pairs) fuse_qdq(graph);
  simplify_and_lay_out(graph);
}

void rewrite_after_tracing(ir::Graph& graph) {
  edit(graph, {remove_idle_nodes, fold_padding, recognize_formulas, fold_activations, merge_slices,
               merge_duplicates});
}

}  // namespace junco::passes
