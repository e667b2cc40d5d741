#include "graph/stages.hpp"

#include <algorithm>
#include <span>
#include <unordered_map>

#include "graph/symbolic/values.hpp"
#include "ops/dispatch.hpp"

namespace junco::ir {
namespace {

constexpr int most_stages_of_one_part = 16;
constexpr std::size_t nodes_in_a_part = 32;

/// The nodes as a graph of their own. Its inputs are the values, other than constants, that they or
/// `outputs` need and do not compute.
Remainder::Part cut_out(const Graph& whole, std::span<Node> nodes, std::vector<Port> outputs) {
  Remainder::Part part;
  std::unordered_map<ValueId, ValueId> places = {{no_value, no_value}};
  const auto read = [&](ValueId& id) {
    const auto [place, is_new] = places.try_emplace(id);
    if (is_new && whole.constant(id)) {
      place->second = part.graph.add_constant(*whole.constant(id));
    } else if (is_new) {
      place->second = part.graph.add_value(whole.type(id));
      part.graph.inputs.push_back({"", place->second});
      part.operands.push_back(id);
    }
    id = place->second;
  };
  for (Node& node : nodes) {
    std::ranges::for_each(node.inputs, read);
    for (ValueId& id : node.outputs) id = places[id] = part.graph.add_value(whole.type(id));
    part.graph.nodes.push_back(std::move(node));
  }
  for (Port& output : outputs) read(output.value);
  part.graph.outputs = std::move(outputs);
  return part;
}

/// Goes from the last part to the first, since a part's outputs are what the later ones read.
std::vector<Remainder::Part> cut_into_parts(const Graph& graph, std::span<Node> nodes,
                                            std::size_t most_nodes) {
  std::vector<bool> is_read_later(graph.values.size());
  std::vector<Remainder::Part> parts;
  do {
    const std::span own = nodes.last(std::min(nodes.size(), most_nodes));
    nodes = nodes.first(nodes.size() - own.size());
    std::vector<ValueId> results;
    std::vector<Port> outputs = parts.empty() ? graph.outputs : std::vector<Port>();
    for (const Node& node : own) {
      for (const ValueId id : node.outputs) {
        if (!is_read_later[id]) continue;
        results.push_back(id);
        outputs.push_back({"", id});
      }
    }
    parts.push_back(cut_out(graph, own, std::move(outputs)));
    parts.back().results = std::move(results);
    for (const ValueId id : parts.back().operands) is_read_later[id] = true;
  } while (!nodes.empty());
  std::ranges::reverse(parts);
  return parts;
}

/// Moves out the nodes that can run as soon as the stage has.
std::vector<Node> take_boundary(std::vector<Node>& waiting, const std::vector<bool>& waits) {
  const auto is_later = [&](const Node& node) {
    return !ops::depends_on_data(node.op) || node.op.as<If>() ||
           std::ranges::any_of(node.inputs,
                               [&](ValueId id) { return id != no_value && waits[id]; });
  };
  const auto ready = std::ranges::stable_partition(waiting, is_later);
  std::vector<Node> boundary(std::make_move_iterator(ready.begin()),
                             std::make_move_iterator(ready.end()));
  waiting.erase(ready.begin(), ready.end());
  return boundary;
}

/// Calls `visit` with each id of a remainder that is not an optional operand left out.
template <class Visit>
void for_each_id(Remainder& remainder, const Visit& visit) {
  const auto visit_all = [&](std::vector<ValueId>& ids) {
    for (ValueId& id : ids) {
      if (id != no_value) visit(id);
    }
  };
  for (Node& node : remainder.boundary) {
    visit_all(node.inputs);
    visit_all(node.outputs);
  }
  for (Remainder::Part& part : remainder.parts) {
    visit_all(part.operands);
    visit_all(part.results);
  }
}

}  // namespace

Remainder split_off(Graph& graph, std::vector<Node> waiting, int depth) {
  std::vector<bool> waits(graph.values.size());
  for (const Node& node : waiting) {
    for (const ValueId id : node.outputs) waits[id] = true;
  }
  Remainder remainder;
  remainder.boundary = take_boundary(waiting, waits);
  remainder.parts =
      cut_into_parts(graph, waiting, depth < most_stages_of_one_part ? SIZE_MAX : nodes_in_a_part);

  std::unordered_map<ValueId, ValueId> slots;
  const auto add_slot = [&](ValueId id) {
    const auto [slot, is_new] = slots.try_emplace(id, std::ssize(remainder.slots));
    if (is_new) remainder.slots.push_back(graph.values[id].constant);
    return slot->second;
  };
  for (const Port& input : graph.inputs) add_slot(input.value);
  graph.outputs.clear();
  for_each_id(remainder, [&](ValueId id) {
    if (waits[id] || graph.constant(id) || slots.contains(id)) return;
    graph.outputs.push_back({"", id});
    add_slot(id);
  });
  for_each_id(remainder, [&](ValueId& id) { id = add_slot(id); });
  return remainder;
}

}  // namespace junco::ir
