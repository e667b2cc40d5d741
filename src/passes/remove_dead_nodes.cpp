#include <algorithm>

#include "passes/passes.hpp"

namespace junco::passes {

void remove_dead_nodes(ir::Graph& graph) {
  std::vector<bool> is_needed(graph.values.size());
  const auto is_dead = [&](const ir::Node& node) {
    return std::ranges::none_of(node.outputs, [&](ir::ValueId id) { return is_needed[id]; });
  };

  for (const ir::Port& output : graph.outputs) is_needed[output.value] = true;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (is_dead(*node)) continue;
    for (const ir::ValueId id : node->inputs) {
      if (id != ir::no_value) is_needed[id] = true;
    }
  }

  std::erase_if(graph.nodes, is_dead);
  for (std::size_t id = 0; id < graph.values.size(); ++id) {
    if (!is_needed[id]) graph.values[id].constant = {};
  }
}

}  // namespace junco::passes
