#include "graph/views.hpp"

namespace junco::ir {

std::vector<Home> find_homes(const Graph& graph) {
  std::vector<Home> homes(graph.values.size());
  for (ValueId id = 0; id < std::ssize(homes); ++id) homes[id].owner = id;
  for (const Node& node : graph.nodes) {
    if (!node.is_view) continue;
    const Home& viewed = homes[node.inputs[0]];
    homes[node.outputs[0]] = {viewed.owner, viewed.offset + node.view_offset};
  }
  return homes;
}

Usage::Usage(const Graph& graph)
    : counts(count_uses(graph)),
      homes(find_homes(graph)),
      viewers(counts.size()),
      views(counts.size()) {
  for (const Node& node : graph.nodes) {
    if (node.is_view) viewers[node.inputs[0]] = views[node.outputs[0]] = &node;
  }
}

}  // namespace junco::ir
