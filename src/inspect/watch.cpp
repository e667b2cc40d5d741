#include "inspect/watch.hpp"

#include "graph/view.hpp"
#include "plan/describe.hpp"
#include "runtime/arguments.hpp"
#include "runtime/executor.hpp"

namespace junco::inspect {

namespace {

/// The values that hold a step's results.
std::vector<ir::ValueId> written_by(const plan::Plan& plan, std::size_t index) {
  const plan::ScheduledStep& step = plan.schedule->steps[index];
  const ir::Graph& fused = plan.program->graph;
  std::vector<ir::ValueId> owners;
  for (std::size_t operand = step.first_output; operand < step.end_operand; ++operand) {
    const ir::ValueId id = plan.schedule->ids[operand];
    owners.push_back(id < std::ssize(fused.values) ? ir::home_of(fused, id).buffer : ir::no_value);
  }
  return owners;
}

}  // namespace

Stage::Stage(const runtime::Binding& running, ops::Tensors inputs, double tolerance)
    : plan(*running.plan),
      graph(plan::unfused_graph(plan, running.symbols)),
      oracle(graph, inputs, tolerance) {
  for (std::size_t i = 0; i < plan.steps.size(); ++i) {
    if (plan.schedule->steps[i].unit < 0) continue;  // a transfer computes nothing
    for (const ir::ValueId id : written_by(plan, i)) last_writers[id] = i;
  }
}

Verification watch(const ir::Graph& graph, ops::Tensors inputs, const Trial& trial,
                   const Visitor& visit) {
  const auto engine = runtime::Engine::for_graph(graph, trial.options, "", plan::Graphs::are_kept);
  runtime::check_inputs(engine->inputs(), inputs);
  Verification verification;
  const auto after_step = [&](Stage& stage, std::size_t index, void* const* results) {
    ++verification.steps;
    const std::vector<ir::ValueId> owners = written_by(stage.plan, index);
    for (std::size_t i = 0; i < owners.size(); ++i) {
      const ir::ValueId id = owners[i];
      if (!stage.oracle.computes(id) || stage.last_writers[id] != index) continue;
      const Tensor result = Tensor::view(stage.graph.type(id), results[i]);
      if (trial.fault) trial.fault(plan::source_of(stage.plan, index), result);
      if (visit) visit(stage, index, id, result);
    }
  };
  runtime::State state(graph.state);
  runtime::Executor executor(engine, &state);
  executor.set_watcher([&](const runtime::Binding& binding, ops::Tensors given) {
    return [&, stage = std::make_shared<Stage>(binding, given, trial.tolerance)](
               std::size_t index, void* const* results) { after_step(*stage, index, results); };
  });
  verification.outputs = executor.run(inputs);
  return verification;
}

}  // namespace junco::inspect
