#include <algorithm>
#include <numeric>
#include <utility>

#include "graph/control.hpp"

namespace junco::ir {

std::vector<ValueId> append(Graph& graph, const Graph& branch, std::span<const ValueId> operands) {
  std::vector<ValueId> places(branch.values.size(), no_value);
  for (std::size_t i = 0; i < operands.size(); ++i) places[branch.inputs[i].value] = operands[i];
  const auto place = [&](ValueId id) {
    if (id == no_value) return id;
    if (places[id] == no_value) {
      places[id] = static_cast<ValueId>(graph.values.size());
      graph.values.push_back(branch.values[id]);
    }
    return places[id];
  };
  for (Node node : branch.nodes) {
    std::ranges::transform(node.inputs, node.inputs.begin(), place);
    std::ranges::transform(node.outputs, node.outputs.begin(), place);
    graph.nodes.push_back(std::move(node));
  }
  std::vector<ValueId> results(branch.outputs.size());
  std::ranges::transform(branch.outputs, results.begin(), place, &Port::value);
  return results;
}

std::vector<ValueId> append_branch(Graph& graph, const Node& node, bool condition) {
  const If& op = *node.op.as<If>();
  return append(graph, Access::graph_of(condition ? op.then_branch : op.else_branch),
                std::span(node.inputs).subspan(1));
}

bool inline_known_branches(Graph& graph) {
  const auto is_decided = [&](const Node& node) {
    return node.op.as<If>() != nullptr && graph.constant(node.inputs[0]) != nullptr;
  };
  if (std::ranges::none_of(graph.nodes, is_decided)) return false;

  std::vector<ValueId> replacement(graph.values.size());
  std::iota(replacement.begin(), replacement.end(), 0);
  for (Node& node : std::exchange(graph.nodes, {})) {
    for (ValueId& id : node.inputs) id = id == no_value ? id : replacement[id];
    if (!is_decided(node)) {
      graph.nodes.push_back(std::move(node));
      continue;
    }
    const std::vector<ValueId> results =
        append_branch(graph, node, graph.constant(node.inputs[0])->values<bool>()[0]);
    for (std::size_t i = 0; i < results.size(); ++i) replacement[node.outputs[i]] = results[i];
  }
  for (Port& output : graph.outputs) output.value = replacement[output.value];
  return true;
}

void change_subgraphs(Graph& graph, const std::function<void(Graph&)>& change) {
  for (Node& node : graph.nodes) {
    // The operands end with the inputs, of which the first `varying` change from turn to turn.
    const auto changed = [&](const Subgraph& subgraph, std::int64_t varying) {
      Graph copy = Access::graph_of(subgraph);
      for (std::int64_t back = 1; back <= std::ssize(copy.inputs) - varying; ++back) {
        if (const Tensor* constant = graph.constant(node.inputs.end()[-back])) {
          const ValueId input =
              std::exchange(copy.inputs.end()[-back].value, copy.add_value(constant->type()));
          copy.values[input] = {constant->type(), *constant};
        }
      }
      change(copy);
      return Access::subgraph_of(std::move(copy));
    };
    if (const If* op = node.op.as<If>()) {
      node.op = If{changed(op->then_branch, 0), changed(op->else_branch, 0)};
    } else if (const Loop* loop = node.op.as<Loop>()) {
      node.op = Loop{changed(loop->body, 1 + loop->carried), loop->carried};
    }
  }
}

}  // namespace junco::ir
