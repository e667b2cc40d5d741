#include "plan/describe.hpp"

#include <span>

namespace junco::plan {
namespace {

/// With its names and its wiring, which a step that has been bound anew lacks.
const backends::Step& lowered_step(const Plan& plan, std::size_t index) {
  const ScheduledStep& step = plan.schedule->steps[index];
  return step.unit < 0 ? *step.wiring : plan.units[step.unit].routine->steps[step.part];
}

}  // namespace

std::string source_of(const Plan& plan, std::size_t step) {
  const backends::Step& lowered = lowered_step(plan, step);
  if (plan.schedule->steps[step].unit < 0) return lowered.kernel;
  const ir::Node& node = plan.program->graph.nodes[plan.schedule->steps[step].node];
  if (lowered.layers == 0) return ir::describe(node);
  std::string source;
  for (const ir::Node& layer : std::span(node.body).subspan(lowered.first_layer, lowered.layers)) {
    source += (source.empty() ? "" : ", ") + ir::describe(layer);
  }
  return source;
}

std::string_view backend_of(const Plan& plan, std::size_t step) {
  const int backend = plan.program->graph.nodes[plan.schedule->steps[step].node].backend;
  return backend == runtime_backend ? "runtime" : plan.program->backends[backend]->name();
}

std::string kernels_of(const Plan& plan, std::size_t step) {
  return backends::name_kernels(lowered_step(plan, step));
}

TensorType operand_type(const Plan& plan, std::size_t operand) {
  const std::vector<ir::Value>& values = plan.program->graph.values;
  const auto id = static_cast<std::size_t>(plan.schedule->ids[operand]);
  if (id < values.size()) return ir::type_at(values[id], plan.symbols);
  const auto [unit, index] = plan.schedule->own_values[id - values.size()];
  return plan.units[unit].routine->values[index].type;
}

std::size_t live_bytes(const Plan& plan) {
  std::vector<Block> blocks = plan.schedule->blocks;
  for (std::size_t i = 0; i < blocks.size(); ++i) blocks[i].bytes = plan.sizes[i];
  return most_alive(blocks);
}

ir::Graph unfused_graph(const Plan& plan, ir::SymbolValues symbols) {
  ir::Graph graph = *plan.program->unfused;
  ir::set_shapes(graph, symbols);
  for (ir::Value& value : graph.values) {
    if (ir::is_bound(value))
      value.constant = ir::tensor_at(value.type, value.symbolic->elements, symbols);
  }
  return graph;
}

}  // namespace junco::plan
