#include "runtime/engine.hpp"

#include <algorithm>
#include <unordered_set>

#include "core/check.hpp"
#include "core/tensor.hpp"
#include "kernels/simd/control.hpp"
#include "passes/passes.hpp"
#include "runtime/options.hpp"

namespace junco::runtime {
namespace {

/// Before any input is given, what the rules refuse is the model's fault.
template <class Body>
void blaming_the_model(const Body& body) {
  const kernels::FloatModeGuard float_mode;
  try {
    body();
  } catch (const BadInput& error) {
    throw InvalidModel(error.what());
  }
}

ir::Graph rewritten(ir::Graph graph, bool is_model, const Options& options, WeightStore& weights) {
  if (is_model) passes::widen_halves(graph);  // a lone operator has nothing between nodes
  if (allows_rewrites(options)) blaming_the_model([&] { passes::rewrite_at_load(graph); });
  weights.adopt(graph);
  return graph;
}

/// Without those of subgraphs, whose large constants are the outer graph's.
std::size_t constant_bytes(const ir::Graph& graph) {
  std::unordered_set<const void*> seen;
  std::size_t bytes = 0;
  for (const ir::Value& value : graph.values) {
    if (seen.insert(Weights::identity_of(value.constant)).second) bytes += value.constant.bytes();
  }
  return bytes;
}

/// Backends make tables in proportion to a plan's tensors, which a small file can make vast.
bool may_plan_at_load(const ir::Graph& graph) {
  const Budget* budget = Budget::current();
  if (budget == nullptr) return true;
  double elements = 0;
  for (const ir::Node& node : graph.nodes) {
    for (const ir::ValueId id : node.outputs) {
      elements += static_cast<double>(std::max<std::int64_t>(graph.type(id).shape.elements(), 0));
    }
  }
  return budget->is_in_proportion(elements);
}

}  // namespace

Engine::Engine(ir::Graph graph, const Options& options, std::string subject,
               std::shared_ptr<Shared> shared)
    : subject_(std::move(subject)),
      options_(resolve(options)),
      program_(rewritten(std::move(graph), subject_.empty(), options_, shared->weights)),
      inputs_(ir::public_ports(program_.graph, program_.graph.inputs)),
      outputs_(ir::public_ports(program_.graph, program_.graph.outputs)),
      weight_bytes_(constant_bytes(program_.graph)),
      shared_(std::move(shared)),
      plans_(options_.max_plans) {
  if (shared_->backends.empty()) shared_->backends = make_backends(options_, shared_->warnings);
  for (const auto& backend : shared_->backends) {
    if (backend->device() != nullptr) shared_->device_process = fork_generation();
  }
}

std::shared_ptr<const Engine> Engine::for_graph(ir::Graph graph, const Options& options,
                                                std::string subject, Graphs graphs) {
  check_limits(options);
  const auto shared = std::make_shared<Shared>();
  shared->account = std::make_shared<MemoryAccount>(options.max_memory);
  shared->graphs = graphs;
  Budget budget(shared->account.get(), options.timeout_seconds);
  budget.allow_for(constant_bytes(graph));
  const std::shared_ptr<Engine> engine(
      new Engine(std::move(graph), options, std::move(subject), shared));
  blaming_the_model([&] { engine->plan_if_static(); });
  return engine;
}

std::vector<std::shared_ptr<const Engine>> Engine::for_signatures(std::vector<ir::Graph> graphs,
                                                                  const Options& options,
                                                                  const Tensor& file) {
  const auto shared = std::make_shared<Shared>();
  const Budget* budget = Budget::current();
  if (budget != nullptr && budget->account() != nullptr) {
    shared->account = budget->account()->shared_from_this();
  }
  shared->weights = WeightStore(std::as_bytes(file.values<std::uint8_t>()));
  std::vector<std::shared_ptr<Engine>> engines;
  engines.reserve(graphs.size());
  for (ir::Graph& graph : graphs) {
    engines.emplace_back(new Engine(std::move(graph), options, {}, shared));
  }
  for (const auto& engine : engines) blaming_the_model([&] { engine->plan_if_static(); });
  return {engines.begin(), engines.end()};
}

void Engine::plan_if_static() {
  std::vector<Tensor> inputs;
  for (std::size_t i = 0; i < program_.graph.inputs.size(); ++i) {
    const TensorType& type = program_.graph.type(program_.graph.inputs[i].value);
    if (!type.shape.is_static()) return;
    inputs.push_back(tensor_without_elements(type));
    if (ir::is_keyed(program_.keyed[i], inputs.back())) return;
  }
  check_tensors_fit(program_.graph);
  if (!may_plan_at_load(program_.graph)) return;
  std::string key;
  write_plan_key(program_, inputs, key);
  if (plan_for(program_, inputs, key)->continuation) return;
  // There will be no other plan, and this one holds what it needs.
  for (ir::Value& value : program_.graph.values) value.constant = {};
}

void Engine::refuse_child() {
  fail<Unsupported>(
      "a model that runs on a device cannot run in a child of fork; start the "
      "process with exec, or fork before any device is used");
}

std::vector<std::string> Engine::warnings() const {
  const ForkSafeLock lock(shared_->warning);
  return shared_->warnings;
}

void Engine::add_warning(const std::string& warning) const {
  const ForkSafeLock lock(shared_->warning);
  if (std::ranges::count(shared_->warnings, warning) == 0) shared_->warnings.push_back(warning);
}

std::shared_ptr<const Plan> Engine::find_plan(const std::string& key) const {
  const ForkSafeLock lock(caching_);
  return plans_.find(key);
}

std::shared_ptr<const Plan> Engine::plan_for(const Program& program, ops::Tensors inputs,
                                             const std::string& key) const {
  if (auto plan = find_plan(key)) return plan;
  Stage stage = prepare_stage(program, inputs, options_);  // may call the user's operators

  std::optional<ForkBarrier> barrier;  // a driver may itself fork, and no child uses its model
  if (!shared_->device_process) barrier.emplace();
  const std::scoped_lock lowering(shared_->lowering);
  if (auto plan = find_plan(key)) return plan;  // made by the thread that this one waited for

  auto plan = std::make_shared<Plan>(
      lower_stage(std::move(stage), shared_->backends, options_, shared_->graphs));
  plan->key = key;
  if (!plan->warning.empty()) add_warning(plan->warning);
  shared_->weights.settle();
  const ForkSafeLock caching(caching_);
  plans_.insert(key, plan);
  return plan;
}

}  // namespace junco::runtime
