#include "runtime/plan.hpp"

#include <algorithm>
#include <atomic>

#include "core/budget.hpp"
#include "core/check.hpp"
#include "graph/stages.hpp"
#include "passes/passes.hpp"
#include "runtime/device_memory.hpp"
#include "runtime/input_backup.hpp"
#include "runtime/options.hpp"
#include "runtime/weight_store.hpp"

namespace junco::runtime {
namespace {

std::int64_t next_serial() {
  static std::atomic<std::int64_t> last = 0;
  return ++last;
}

std::unique_ptr<const Continuation> split(ir::Graph& graph) {
  std::optional<ir::Remainder> remainder = ir::split_first_stage(graph);
  if (!remainder) return nullptr;
  std::vector<ir::ValueId> results;
  results.reserve(graph.outputs.size());
  for (const ir::Port& output : graph.outputs) results.push_back(output.value);
  std::vector<Program> bodies;
  for (const ir::Node& node : remainder->boundary) {
    if (const Loop* loop = node.op.as<Loop>())
      bodies.emplace_back(ir::Access::graph_of(loop->body));
  }
  Charge charge(remainder->rest.values.size() * sizeof(ir::Value) +
                remainder->rest.nodes.size() * sizeof(ir::Node));
  return std::make_unique<const Continuation>(
      Continuation{std::move(results), std::move(remainder->boundary), std::move(bodies),
                   Program(std::move(remainder->rest)), std::move(charge)});
}

void lower_into(Plan& plan, ir::Graph& graph, Backends backends, const Options& options) {
  Lowered lowered = partition_and_lower(graph, backends, options);
  plan.schedule = bind_memory(graph, std::move(lowered.steps), options.threads);
  plan.origins = std::move(lowered.origins);
  plan.is_early_output = find_early_outputs(graph, plan.schedule);
  plan.schedule.device = lowered.device;
  if (lowered.device != nullptr) bind_device_memory(graph, plan.schedule);
}

void lower_on_host(Plan& plan, ir::Graph& graph, Backends backends, const Options& options) {
  std::vector<std::shared_ptr<backends::Backend>> on_host(backends.begin(), backends.end());
  std::erase_if(on_host, [](const auto& backend) { return backend->device() != nullptr; });
  lower_into(plan, graph, on_host, options);
}

}  // namespace

Program::Program(ir::Graph source)
    : graph(std::move(source)), keyed(ir::find_keyed_inputs(graph)), serial(next_serial()) {}

void check_tensors_fit(const ir::Graph& graph) {
  const Budget* budget = Budget::current();
  if (budget == nullptr || budget->account() == nullptr) return;
  for (const ir::Node& node : graph.nodes) {
    for (const ir::ValueId id : node.outputs) {
      const TensorType& type = graph.type(id);
      if (!type.shape.is_static() || type.bytes() <= budget->account()->limit) continue;
      with_context([&] { return fmt::format("{}: {}", ir::describe(node), type); },
                   [&] { budget->check_room(type.bytes()); });
    }
  }
}

Stage prepare_stage(const Program& program, ops::Tensors inputs, const Options& options) {
  Stage stage{ir::specialize(program.graph, inputs, program.keyed), nullptr};
  ir::Graph& graph = stage.graph;
  renew_weights(graph);
  stage.continuation = split(graph);
  if (stage.continuation) check_boundary(graph, stage.continuation->boundary, options);
  if (allows_rewrites(options)) passes::rewrite_for_plan(graph);
  check_tensors_fit(graph);
  return stage;
}

Plan lower_stage(Stage stage, Backends backends, const Options& options, Graphs graphs) {
  ir::Graph& graph = stage.graph;
  Plan plan;
  plan.continuation = std::move(stage.continuation);
  if (graphs == Graphs::are_kept) plan.graph = std::make_shared<const ir::Graph>(graph);

  try {
    lower_into(plan, graph, backends, options);
  } catch (const backends::DeviceFailure& failure) {
    plan.warning = excuse(failure, options);
    lower_on_host(plan, graph, backends, options);
  }
  for (const ir::Port& output : graph.outputs) plan.outputs.push_back(graph.type(output.value));
  return plan;
}

}  // namespace junco::runtime
