#include "plan/wiring.hpp"

#include <algorithm>

namespace junco::plan {
namespace {

/// By node; see `ScheduledStep::is_invariant`.
std::vector<bool> find_invariant_nodes(const ir::Graph& graph) {
  std::vector<bool> is_port(graph.values.size());
  for (const ir::Port& input : graph.inputs) is_port[input.value] = true;
  for (const ir::Port& output : graph.outputs)
    is_port[ir::home_of(graph, output.value).buffer] = true;
  std::vector<bool> is_kept(graph.values.size());
  const auto is_fixed = [&](ir::ValueId id) {
    if (id == ir::no_value) return true;
    const ir::ValueId owner = ir::home_of(graph, id).buffer;
    return graph.constant(owner) || ir::is_bound(graph.values[owner]) || is_kept[owner];
  };
  const auto can_be_kept = [&](ir::ValueId id) { return !is_port[id] && !graph.values[id].view; };

  // A node with a view among its results shares that buffer with others.
  std::vector<bool> is_shared(graph.values.size());
  for (const ir::Node& node : graph.nodes) {
    for (const ir::ValueId id : node.outputs) {
      if (graph.values[id].view) is_shared[ir::home_of(graph, id).buffer] = true;
    }
  }
  std::vector<bool> is_invariant;
  for (const ir::Node& node : graph.nodes) {
    is_invariant.push_back(!node.op.as<Custom>() && !is_shared[node.outputs[0]] &&
                           std::ranges::all_of(node.inputs, is_fixed) &&
                           std::ranges::all_of(node.outputs, can_be_kept));
    for (const ir::ValueId id : node.outputs) is_kept[id] = is_invariant.back();
  }
  return is_invariant;
}

}  // namespace

const OwnValue* Wiring::own(ir::ValueId id) const {
  const auto first = std::ssize(program.graph.values);
  return id < first ? nullptr : &schedule.own_values[id - first];
}

const ir::Value& Wiring::value(ir::ValueId id) const {
  const OwnValue* place = own(id);
  return place ? schedule.routines[place->unit]->values[place->index] : program.graph.values[id];
}

ir::Dim Wiring::byte_offset(ir::ValueId id) const {
  const ir::View place = home(id);
  return place.offset * static_cast<std::int64_t>(size_of(value(place.buffer).type.dtype));
}

void Wiring::add(ScheduledStep step, std::span<const ir::ValueId> in,
                 std::span<const ir::ValueId> out) const {
  std::vector<ir::ValueId>& ids = schedule.ids;
  step.first_operand = static_cast<std::uint32_t>(ids.size());
  ids.insert(ids.end(), in.begin(), in.end());
  step.first_output = static_cast<std::uint32_t>(ids.size());
  ids.insert(ids.end(), out.begin(), out.end());
  step.end_operand = static_cast<std::uint32_t>(ids.size());
  schedule.steps.push_back(step);
}

void add_steps(const Wiring& wiring) {
  const Program& program = wiring.program;
  Schedule& schedule = wiring.schedule;
  const auto first_own = static_cast<ir::ValueId>(program.graph.values.size());
  // A program with no symbols has folded such nodes, unless they were too much work to keep.
  const std::vector<bool> is_invariant = program.key_symbols.empty()
                                             ? std::vector<bool>(program.graph.nodes.size())
                                             : find_invariant_nodes(program.graph);
  for (int index = 0; index < std::ssize(program.graph.nodes); ++index) {
    const int unit = program.unit_of_node[index];
    const ir::Node& node = program.graph.nodes[index];
    const ir::Node& lowered = program.graph.nodes[program.units[unit].node];
    const Routine& routine = *schedule.routines[unit];
    const auto own_before = static_cast<ir::ValueId>(schedule.own_values.size());
    for (int i = 0; i < std::ssize(routine.values); ++i) schedule.own_values.push_back({unit, i});

    const auto translate = [&](ir::ValueId id) {
      if (id >= first_own) return id + own_before;
      if (id == ir::no_value || &node == &lowered) return id;
      const auto input = std::ranges::find(lowered.inputs, id);
      if (input != lowered.inputs.end()) return node.inputs[input - lowered.inputs.begin()];
      return node.outputs.at(std::ranges::find(lowered.outputs, id) - lowered.outputs.begin());
    };
    for (int part = 0; part < std::ssize(routine.steps); ++part) {
      const backends::Step& step = routine.steps[part];
      wiring.add({&step, index, unit, part, is_invariant[index]}, step.inputs, step.outputs);
      const std::span ids = std::span(schedule.ids).subspan(schedule.steps.back().first_operand);
      std::ranges::transform(ids, ids.begin(), translate);
    }
    if (node.backend >= 0 && program.backends[node.backend]->device() != nullptr) {
      schedule.device = program.backends[node.backend]->device();
    }
  }
}

}  // namespace junco::plan
