#include "plan/schedule.hpp"

#include <algorithm>

#include "graph/composites.hpp"
#include "ops/block_matmul.hpp"
#include "ops/recurrent.hpp"
#include "plan/wiring.hpp"

namespace junco::plan {
namespace {

/// Whether it judges values of its operands, which it does before it writes.
bool checks_values(const ir::Node& node) {
  constexpr std::size_t lengths = ops::recurrent::lengths;
  if (node.op.as<Recurrent>() != nullptr) {
    return node.inputs.size() > lengths && node.inputs[lengths] != ir::no_value;
  }
  if (node.op.as<BlockMatMul>() != nullptr) {
    return node.inputs.size() > ops::block_operand::experts;
  }
  return std::ranges::any_of(node.body, checks_values) ||
         ops::is_one_of<Gather, GatherNd, GatherElements, ScatterNd, ScatterElements, RoiAlign>(
             node.op);
}

/// How many steps, from the first, may have written something when a node refuses.
std::size_t count_early_steps(const ir::Graph& graph, const Schedule& schedule) {
  std::size_t count = 0;
  for (std::size_t index = 0; index < schedule.steps.size(); ++index) {
    const ScheduledStep& step = schedule.steps[index];
    if (step.unit < 0) continue;
    const ir::Node& node = graph.nodes[step.node];
    if (step.part == 0 && checks_values(node)) count = index;
    if (node.op.as<Custom>() != nullptr) count = index + 1;  // it may throw halfway
  }
  return count;
}

std::vector<bool> find_early_outputs(const ir::Graph& graph, const Schedule& schedule) {
  std::vector<bool> is_early(graph.outputs.size());
  for (const ScheduledStep& step :
       std::span(schedule.steps).first(count_early_steps(graph, schedule))) {
    for (std::size_t operand = step.first_output; operand < step.end_operand; ++operand) {
      const Location& result = schedule.operands[operand];
      if (result.space == Location::Space::output) is_early[result.index] = true;
    }
  }
  return is_early;
}

}  // namespace

bool have_same_wiring(const Routine& a, const Routine& b) {
  const auto are_wired_alike = [](const backends::Step& x, const backends::Step& y) {
    return x.inputs == y.inputs && x.outputs == y.outputs && x.in_place_inputs == y.in_place_inputs;
  };
  const auto is_constant = [](const ir::Value& value) { return static_cast<bool>(value.constant); };
  return std::ranges::equal(a.steps, b.steps, are_wired_alike) &&
         std::ranges::equal(a.values, b.values, {}, is_constant, is_constant);
}

std::shared_ptr<const Schedule> make_schedule(const Program& program, Routines routines,
                                              ir::SymbolValues symbols) {
  const auto schedule = std::make_shared<Schedule>();
  schedule->routines = std::move(routines);
  const Wiring wiring{program, symbols, *schedule};
  add_steps(wiring);
  if (schedule->device != nullptr) add_transfers(wiring);
  plan_host_memory(wiring);
  if (schedule->device != nullptr) plan_device_memory(wiring);
  schedule->is_early_output = find_early_outputs(program.graph, *schedule);
  return schedule;
}

bool can_run_in_place(const Schedule& schedule, std::size_t output, const void* address,
                      std::span<const void* const> inputs) {
  bool is_overwritten = false;
  for (const ScheduledStep& scheduled : schedule.steps) {
    const backends::Step& step = *scheduled.wiring;
    const Location* operands = &schedule.operands[scheduled.first_operand];
    const auto is_shared = [&](std::size_t i) {
      return operands[i].space == Location::Space::input && inputs[operands[i].index] == address;
    };
    bool reads = false;
    for (std::size_t i = 0; i < step.inputs.size(); ++i) reads |= is_shared(i);
    if (reads && is_overwritten) return false;

    for (std::size_t i = 0; i < step.outputs.size(); ++i) {
      const Location& result = operands[step.inputs.size() + i];
      if (result.space != Location::Space::output || result.index != output) continue;
      if (reads && (i > 0 || !step.may_overwrite(is_shared))) return false;
      is_overwritten = true;
    }
  }
  return true;
}

}  // namespace junco::plan
