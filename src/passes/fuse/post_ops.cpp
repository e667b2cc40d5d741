#include <algorithm>

#include "passes/fuse/fusion.hpp"

namespace junco::passes {
namespace {

/// Whether each operand has an element for every result, one for each channel, or one for all.
bool reads_like_a_post_op(const ir::Graph& graph, const ir::Node& node, const ir::Dim& channels) {
  if (node.is_view) return true;
  const ir::Dims result = ir::dims_of(graph, node.outputs[0]);
  const ir::Dim elements = ir::product_of(result);
  const auto is_long = [](const ir::Dim& dim) { return dim != 1; };
  const auto ones_after = [&](const ir::Dims& dims) {
    return std::find_if(dims.rbegin(), dims.rend(), is_long) - dims.rbegin();
  };
  return std::ranges::all_of(node.inputs, [&](ir::ValueId id) {
    if (id == ir::no_value) return true;
    const ir::Dim own = ir::elements_in(graph, id);
    if (own == 1 || own == elements) return true;
    return ir::long_dims_of(graph, id) == ir::Dims{channels} &&
           ones_after(ir::dims_of(graph, id)) == ones_after(result);
  });
}

/// Null unless one node, and no output, has the value.
const ir::Node* only_reader(const ir::Editor& editor, ir::ValueId id) {
  const std::vector<const ir::Node*> users = editor.users(id);
  return users.size() == 1 && !editor.is_output(id) ? users[0] : nullptr;
}

void attach_post_ops(const Fuser& fuser, const ir::Node& product) {
  const ir::Graph& graph = fuser.graph;
  const ir::ValueId sums = product.outputs[0];
  std::vector members = {&product};
  do {
    members.push_back(only_reader(fuser.editor, members.back()->outputs[0]));
    if (members.back() == nullptr) return;
  } while (is_transparent_view(graph, *members.back()));

  const ir::Node& group = *members.back();
  const bool is_group = ir::as<ir::Elementwise>(group.op) != nullptr;
  if (group.backend != product.backend || !(is_group || fuser.takes(Fusion::elementwise, group))) {
    return;
  }
  const std::span nodes = is_group ? std::span(group.body) : std::span(&group, 1);
  const std::size_t post_ops = members.size() - 2 + nodes.size();
  const ir::Dim channels = ir::dims_of(graph, sums).back();
  const ir::ValueId result = group.outputs[0];
  // They work in place, on the product's own elements.
  if (post_ops > ir::Elementwise::most_nodes ||
      ir::elements_in(graph, result) != ir::elements_in(graph, sums) ||
      size_of(graph.type(result).dtype) != size_of(graph.type(sums).dtype) ||
      !std::ranges::all_of(nodes, [&](const ir::Node& node) {
        return reads_like_a_post_op(graph, node, channels);
      })) {
    return;
  }
  const ir::Product attributes{ir::epilogue_of(product), post_ops};
  fuser.editor.replace(group, composite_of(ir::composite(attributes), members));
}

}  // namespace

void fuse_post_ops(const Fuser& fuser) {
  fuser.editor.for_each_node_backwards([&](const ir::Node& node) {
    if (fuser.takes(Fusion::post_ops, node)) attach_post_ops(fuser, node);
  });
}

}  // namespace junco::passes
