#include "passes/fuse/fusion.hpp"

#include <algorithm>
#include <unordered_set>

#include "graph/view.hpp"

namespace junco::passes {

void fuse(ir::Graph& graph, ir::Symbols& symbols, const Takes& takes) {
  ir::Editor editor(graph);
  for (const auto pass :
       {fuse_rotations, fuse_attention, fuse_epilogues, split_activations,
        fuse_dynamic_quantization, fuse_elementwise, fuse_post_ops, fuse_extremes,
        make_strided_views, fuse_splices, fuse_row_pipelines, fuse_block_products}) {
    editor.restart();
    pass({editor, graph, symbols, takes});
  }
  editor.finish();
}

ir::Node composite_of(const Op& op, List<const ir::Node*> members) {
  ir::Node node{op, {}, members.back()->outputs};
  for (const ir::Node* member : members) {
    if (member->is_view) {
      node.body.push_back(alias(member->inputs[0], member->outputs[0]));
      continue;
    }
    node.name += (node.name.empty() ? "" : ", ") + ir::describe(*member);
    node.backend = member->backend;
    if (member->body.empty() || ir::has_layers(op)) {
      node.body.push_back(*member);
    } else {
      node.body.insert(node.body.end(), member->body.begin(), member->body.end());
    }
  }
  std::unordered_set<ir::ValueId> seen = {ir::no_value};
  for (const ir::Node& inner : node.body) {
    for (const ir::ValueId id : inner.inputs) {
      if (seen.insert(id).second) node.inputs.push_back(id);
    }
    seen.insert(inner.outputs.begin(), inner.outputs.end());
  }
  return node;
}

std::ptrdiff_t reads_of(const ir::Node& node, ir::ValueId id) {
  std::ptrdiff_t reads = node.body.empty() ? std::ranges::count(node.inputs, id) : 0;
  for (const ir::Node& inner : node.body) reads += reads_of(inner, id);
  return reads;
}

ir::Node alias(ir::ValueId from, ir::ValueId to) {
  static const Op keeps_bytes = Reinterpret{};
  return {.op = keeps_bytes, .inputs = {from}, .outputs = {to}, .is_view = true};
}

bool is_whole_view(const ir::Graph& graph, const ir::Node& node) {
  const ir::View* view = graph.values[node.outputs[0]].view.get();
  return node.is_view && view != nullptr && view->axes.empty() &&
         ir::elements_in(graph, node.inputs[0]) == ir::elements_in(graph, node.outputs[0]);
}

bool is_transparent_view(const ir::Graph& graph, const ir::Node& node) {
  return is_whole_view(graph, node) &&
         ir::long_dims_of(graph, node.inputs[0]) == ir::long_dims_of(graph, node.outputs[0]);
}

}  // namespace junco::passes
