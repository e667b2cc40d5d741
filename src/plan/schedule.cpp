#include "plan/schedule.hpp"

#include <algorithm>

#include "core/caches.hpp"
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
  if (const auto* scatter = node.op.as<ScatterNd>()) {
    return scatter->out_of_range == OutOfRange::refuse;
  }
  return std::ranges::any_of(node.body, checks_values) ||
         ops::is_one_of<Gather, GatherNd, GatherElements, ScatterElements, RoiAlign, ExtendCache,
                        Attend>(node.op);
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

bool appends_to_an_input(const Schedule& schedule, const ScheduledStep& step) {
  return step.wiring->only_appends &&
         schedule.operands[step.first_operand].space == Location::Space::input;
}

std::vector<bool> find_early_outputs(const ir::Graph& graph, const Schedule& schedule) {
  std::vector<bool> is_early(graph.outputs.size());
  for (const ScheduledStep& step :
       std::span(schedule.steps).first(count_early_steps(graph, schedule))) {
    if (appends_to_an_input(schedule, step)) continue;
    for (std::size_t operand = step.first_output; operand < step.end_operand; ++operand) {
      const Location& result = schedule.operands[operand];
      if (result.space == Location::Space::output) is_early[result.index] = true;
    }
  }
  return is_early;
}

void find_uses_of_ports(const ir::Graph& graph, Schedule& schedule) {
  const auto steps = static_cast<int>(schedule.steps.size());
  schedule.last_reads.assign(graph.inputs.size(), -1);
  schedule.first_writes.assign(graph.outputs.size(), steps);
  for (int index = 0; index < steps; ++index) {
    const ScheduledStep& step = schedule.steps[index];
    for (std::size_t operand = step.first_operand; operand < step.end_operand; ++operand) {
      const Location& at = schedule.operands[operand];
      if (at.space == Location::Space::input) schedule.last_reads[at.index] = index;
      if (at.space == Location::Space::output && operand >= step.first_output) {
        schedule.first_writes[at.index] = std::min(schedule.first_writes[at.index], index);
      }
    }
  }
}

void list_table_lines(Schedule& schedule) {
  constexpr std::size_t level2s_of_weights = 8;
  std::size_t weight_bytes = 0;
  for (const ScheduledStep& step : schedule.steps)
    weight_bytes += step.wiring->effort.constant_bytes;
  if (std::cmp_less(weight_bytes / level2s_of_weights, host_caches().level2_bytes)) return;

  std::vector<const void*>& lines = schedule.table_lines;
  const auto add = [&](std::span<const std::byte> table) {
    for (std::size_t i = 0; i < table.size(); i += buffer_alignment) lines.push_back(&table[i]);
    if (!table.empty()) lines.push_back(&table.back());
  };
  for (std::size_t index = 1; index < schedule.steps.size(); ++index) {
    const backends::Step& next = *schedule.steps[index].wiring;
    schedule.steps[index - 1].first_line = lines.size();
    add(std::as_bytes(std::span(&next, 1)));
    std::ranges::for_each(next.tables, add);
    schedule.steps[index - 1].end_line = lines.size();
  }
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
  find_uses_of_ports(program.graph, *schedule);
  list_table_lines(*schedule);
  return schedule;
}

bool can_run_in_place(const Schedule& schedule, std::size_t output, std::size_t input) {
  const int first_write = schedule.first_writes[output];
  if (schedule.last_reads[input] != first_write) return schedule.last_reads[input] < first_write;

  const ScheduledStep& step = schedule.steps[first_write];
  const auto is_port = [&](std::size_t operand, Location::Space space, std::size_t index) {
    return schedule.operands[operand].space == space && schedule.operands[operand].index == index;
  };
  for (std::size_t other = step.first_output + 1; other < step.end_operand; ++other) {
    if (is_port(other, Location::Space::output, output)) return false;
  }
  return step.wiring->may_overwrite([&](std::size_t i) {
    return is_port(step.first_operand + i, Location::Space::input, input);
  });
}

}  // namespace junco::plan
