#include <algorithm>
#include <cstring>
#include <iterator>

#include "core/budget.hpp"
#include "core/check.hpp"
#include "graph/composites.hpp"
#include "plan/plan.hpp"
#include "plan/units.hpp"
#include "plan/weight_store.hpp"

namespace junco::plan {
namespace {

using backends::Step;

Step copy_to_output(const ir::Graph& graph, const ir::Node& node) {
  return {
      .kernel = "copy",
      .inputs = node.inputs,
      .outputs = node.outputs,
      .run = [bytes = graph.type(node.outputs[0]).bytes()](
                 const backends::Task& task) { std::memmove(task.output(), task.input(0), bytes); },
      .in_place_inputs = 1};
}

/// `graph` shows the unit's instance.
std::shared_ptr<const Routine> lower_unit(const Program& program, const Unit& unit,
                                          ir::Graph& graph, ir::SymbolValues symbols) {
  const ir::Node& node = program.graph.nodes[unit.node];
  const auto own = std::ssize(graph.values);
  const auto routine = std::make_shared<Routine>();
  if (node.backend == runtime_backend) {
    routine->steps.push_back(copy_to_output(graph, node));
  } else {
    routine->steps = program.backends[node.backend]->lower(graph, node, symbols);
  }
  routine->values.assign(std::make_move_iterator(graph.values.begin() + own),
                         std::make_move_iterator(graph.values.end()));
  graph.values.resize(own);
  return routine;
}

/// Whether the node would be placed where it is, for the shapes that `graph` shows.
bool keeps_its_place(const Program& program, const ir::Node& node, const ir::Graph& graph) {
  if (node.backend == runtime_backend) return true;
  const auto takes_it = [&](const auto& backend) { return backend->supports(graph, node); };
  const auto own = program.backends.begin() + node.backend;
  return takes_it(*own) &&
         (ir::is_composite(node.op) || std::none_of(program.backends.begin(), own, takes_it));
}

std::uint64_t changed_symbols(const Plan& base, ir::SymbolValues symbols) {
  const std::vector<int>& keys = base.program->key_symbols;
  std::uint64_t changed = 0;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (symbols[keys[i]] != base.symbols[keys[i]]) changed |= std::uint64_t{1} << i % 64;
  }
  return changed;
}

/// Empty if a value is larger than the model may hold. Lowering would make tables in proportion.
std::optional<std::vector<std::size_t>> evaluate_sizes(const Program& program,
                                                       ir::SymbolValues symbols) {
  const Budget* budget = Budget::current();
  const std::size_t limit = budget && budget->account() ? budget->account()->limit : SIZE_MAX;
  std::vector<std::size_t> sizes;
  sizes.reserve(program.sizes.size());
  for (const ir::Dim& size : program.sizes) {
    const std::optional<std::int64_t> bytes = size.try_at(symbols);
    if (!bytes || std::cmp_greater(*bytes, limit)) return {};
    sizes.push_back(*bytes);
  }
  return sizes;
}

Routines routines_of(const Plan& plan) {
  Routines routines(plan.units.size());
  std::ranges::transform(plan.units, routines.begin(), &Plan::BoundUnit::routine);
  return routines;
}

void list_steps(Plan& plan) {
  plan.steps.reserve(plan.schedule->steps.size());
  for (const ScheduledStep& step : plan.schedule->steps) {
    if (step.unit < 0) {
      plan.steps.push_back(step.wiring);
      continue;
    }
    const auto& [routine, last_step] = plan.units[step.unit];
    const bool is_rebound = last_step && step.part + 1 == std::ssize(routine->steps);
    plan.steps.push_back(is_rebound ? last_step.get() : &routine->steps[step.part]);
    if (plan.steps.back()->is_parallel) plan.threads = plan.program->threads;
  }
}

/// Fills in the numbers of a plan that has its units and its schedule.
void finish(Plan& plan, std::span<const std::size_t> value_sizes) {
  const Program& program = *plan.program;
  const Schedule& schedule = *plan.schedule;
  const auto own_value = [&](const OwnValue& own) -> const ir::Value& {
    return plan.units[own.unit].routine->values[own.index];
  };
  list_steps(plan);

  double total = 0;
  plan.sizes.reserve(schedule.blocks.size());
  const auto add_block = [&](std::size_t bytes) {
    plan.sizes.push_back(bytes == 0 ? 0 : aligned_size(bytes) + guard_bytes);
    total += static_cast<double>(bytes);
  };
  for (const Step* step : plan.steps) add_block(scratch_of(*step, program.threads));
  for (const int size : schedule.block_sizes) {
    add_block(size >= 0 ? value_sizes[size]
                        : own_value(schedule.own_values[-1 - size]).type.bytes());
  }
  check<Unsupported>(total < 0x1p62, "the tensors add up to more than any machine's memory");
  plan.offsets.resize(plan.sizes.size());
  plan.arena_bytes = stack_blocks(schedule.stackings, plan.sizes, plan.offsets);

  plan.constants = schedule.constant_addresses;
  for (const auto& [index, own] : schedule.own_constants) {
    plan.constants[index] = own_value(own).constant.data();
  }
  plan.outputs.reserve(program.graph.outputs.size());
  for (const ir::Port& output : program.graph.outputs) {
    plan.outputs.push_back(ir::type_at(program.graph.values[output.value], plan.symbols));
  }
  write_plan_key(program, plan.symbols, plan.key);
  for (const auto& backend : program.backends) backend->finish_plan();
}

}  // namespace

bool Plan::serves(ir::SymbolValues other) const { return changed_symbols(*this, other) == 0; }

void write_plan_key(const Program& program, ir::SymbolValues symbols, std::string& key) {
  const auto append = [&](const std::int64_t& number) {
    key.append(reinterpret_cast<const char*>(&number), sizeof number);
  };
  key.clear();
  append(program.serial);
  for (const int symbol : program.key_symbols) append(symbols[symbol]);
}

std::shared_ptr<const Plan> bind_first(std::unique_ptr<Program> compiled,
                                       ir::SymbolValues symbols) {
  const std::shared_ptr<Program> program = std::move(compiled);
  const auto plan = std::make_shared<Plan>(Plan{program, {symbols.begin(), symbols.end()}, {}});
  for (const Unit& unit : program->units) {
    const UnitInstance instance(unit, program->graph, symbols);
    plan->units.push_back({lower_unit(*program, unit, program->graph, symbols)});
  }
  plan->schedule = make_schedule(*program, routines_of(*plan), symbols);
  std::vector<std::size_t> sizes;
  for (const ir::Dim& size : program->sizes) sizes.push_back(size.at(symbols));
  finish(*plan, sizes);

  // What the lowering fetched of the weights need not stay, and with no other plan to come,
  // nothing.
  renew_weights(program->graph);
  if (program->key_symbols.empty()) {
    for (ir::Value& value : program->graph.values) value.constant = {};
  }
  return plan;
}

std::shared_ptr<const Plan> bind_again(const Plan& base, ir::SymbolValues symbols) {
  const Program& program = *base.program;
  const std::optional<std::vector<std::size_t>> sizes = evaluate_sizes(program, symbols);
  if (!sizes) return nullptr;
  const auto plan =
      std::make_shared<Plan>(Plan{base.program, {symbols.begin(), symbols.end()}, {}});
  const std::uint64_t changed = changed_symbols(base, symbols);
  std::unique_ptr<ir::Graph> graph = program.copies.take(program.graph);
  bool keeps_schedule = true;
  plan->units.reserve(base.units.size());
  for (std::size_t i = 0; i < base.units.size(); ++i) {
    const Unit& unit = program.units[i];
    const std::shared_ptr<const Routine>& before = base.units[i].routine;
    if ((unit.symbols & changed) == 0) {
      plan->units.push_back(base.units[i]);
    } else if (const auto& rebind = before->steps.back().rebind) {
      plan->units.push_back({before, std::make_shared<const Step>(rebind(symbols))});
    } else {
      const UnitInstance instance(unit, *graph, symbols);
      if (!keeps_its_place(program, program.graph.nodes[unit.node], *graph)) return nullptr;
      plan->units.push_back({lower_unit(program, unit, *graph, symbols)});
      keeps_schedule = keeps_schedule && have_same_wiring(*before, *plan->units.back().routine);
    }
  }
  program.copies.give_back(std::move(graph));
  plan->schedule =
      keeps_schedule ? base.schedule : make_schedule(program, routines_of(*plan), symbols);
  finish(*plan, *sizes);
  return plan;
}

}  // namespace junco::plan
