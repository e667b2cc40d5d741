#include "inspect/watch.hpp"

#include "runtime/arguments.hpp"
#include "runtime/executor.hpp"

namespace junco::inspect {

Stage::Stage(const runtime::Plan& running, ops::Tensors inputs, double tolerance)
    : plan(running), oracle(*running.graph, inputs, tolerance) {
  for (std::size_t i = 0; i < plan.origins.size(); ++i) {
    const backends::Step& step = plan.schedule.steps[i].step;
    if (step.reads_device() != step.writes_device()) continue;  // a transfer computes nothing
    for (const ir::ValueId id : step.outputs) last_writers[id] = i;
  }
}

Verification watch(const ir::Graph& graph, ops::Tensors inputs, const Trial& trial,
                   const Visitor& visit) {
  const auto engine =
      runtime::Engine::for_graph(graph, trial.options, "", runtime::Graphs::are_kept);
  runtime::check_inputs(engine->inputs(), inputs);
  Verification verification;
  const auto after_step = [&](Stage& stage, std::size_t index, void* const* results) {
    ++verification.steps;
    const backends::Step& step = stage.plan.schedule.steps[index].step;
    for (std::size_t i = 0; i < step.outputs.size(); ++i) {
      const ir::ValueId id = step.outputs[i];
      if (!stage.oracle.computes(id) || stage.last_writers[id] != index) continue;
      const Tensor result = Tensor::view(stage.plan.graph->type(id), results[i]);
      if (trial.fault) trial.fault(step.source, result);
      if (visit) visit(stage, index, id, result);
    }
  };
  runtime::State state(graph.state);
  runtime::Executor executor(engine, &state);
  executor.set_watcher([&](const runtime::Plan& plan, ops::Tensors given, bool) {
    return [&, stage = std::make_shared<Stage>(plan, given, trial.tolerance)](
               std::size_t index, void* const* results) { after_step(*stage, index, results); };
  });
  verification.outputs = executor.run(inputs);
  return verification;
}

}  // namespace junco::inspect
