#include "graph/stages.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "ops/dispatch.hpp"

namespace junco::ir {
namespace {

/// When a value is computed.
enum class Phase { first_stage, boundary, later };

bool knows_shape_operands(const Graph& graph, const Node& node) {
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    const ValueId id = node.inputs[i];
    if (id != no_value && ops::is_shape_operand(node.op, i) && graph.constant(id) == nullptr) {
      return false;
    }
  }
  return true;
}

Phase phase_of(const Graph& graph, const Node& node, const std::vector<Phase>& phases) {
  const auto is_ready = [&](ValueId id) {
    return id == no_value || phases[id] == Phase::first_stage;
  };
  if (!std::ranges::all_of(node.inputs, is_ready) || !knows_shape_operands(graph, node))
    return Phase::later;
  if (ops::depends_on_data(node.op)) return Phase::boundary;
  for (const ValueId id : node.outputs) {
    check<Unsupported>(graph.type(id).shape.is_static(), "{}: cannot work out the shape {}",
                       describe(node), graph.type(id).shape);
  }
  return Phase::first_stage;
}

void mark_operands(const std::vector<Node>& nodes, std::vector<bool>& is_used) {
  for (const Node& node : nodes) {
    for (const ValueId id : node.inputs) {
      if (id != no_value) is_used[id] = true;
    }
  }
}

/// The used values that are computed no later than `last`, other than constants.
std::vector<Port> ports_for(const Graph& graph, const std::vector<bool>& is_used,
                            const std::vector<Phase>& phases, Phase last) {
  std::vector<Port> ports;
  for (ValueId id = 0; id < std::ssize(graph.values); ++id) {
    if (is_used[id] && phases[id] <= last && graph.constant(id) == nullptr) {
      ports.push_back({"", id});
    }
  }
  return ports;
}

}  // namespace

std::optional<Remainder> split_first_stage(Graph& graph) {
  std::vector<Phase> phases(graph.values.size(), Phase::first_stage);
  std::vector<Node> first;
  Remainder remainder;
  for (const Node& node : graph.nodes) {
    const Phase phase = phase_of(graph, node, phases);
    for (const ValueId id : node.outputs) phases[id] = phase;
    if (phase == Phase::first_stage) first.push_back(node);
    if (phase == Phase::boundary) remainder.boundary.push_back(node);
    if (phase == Phase::later) remainder.rest.nodes.push_back(node);
  }
  if (first.size() == graph.nodes.size()) return std::nullopt;

  std::vector<bool> is_used(graph.values.size());
  for (const Port& output : graph.outputs) is_used[output.value] = true;
  mark_operands(remainder.rest.nodes, is_used);
  remainder.rest.values = graph.values;
  remainder.rest.inputs = ports_for(graph, is_used, phases, Phase::boundary);
  remainder.rest.outputs = graph.outputs;

  mark_operands(remainder.boundary, is_used);
  graph.nodes = std::move(first);
  graph.outputs = ports_for(graph, is_used, phases, Phase::first_stage);
  return remainder;
}

}  // namespace junco::ir
