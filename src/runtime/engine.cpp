#include "runtime/engine.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "core/pages.hpp"
#include "core/tensor.hpp"
#include "kernels/simd/control.hpp"
#include "passes/passes.hpp"
#include "runtime/options.hpp"

namespace junco::runtime {
namespace {

/// Freeing fewer bytes than this is not worth a walk over the whole process's heap.
constexpr std::size_t least_trimmed_bytes = 256 << 10;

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

ir::Graph rewritten(ir::Graph graph, const Options& options, WeightStore& weights) {
  if (allows_rewrites(options)) blaming_the_model([&] { passes::rewrite_at_load(graph); });
  weights.adopt(graph);
  return graph;
}

}  // namespace

Engine::Engine(ir::Graph graph, const Options& options, std::string subject, Graphs graphs)
    : Engine(std::move(graph), options, std::move(subject), std::make_shared<Shared>()) {
  shared_->graphs = graphs;
  blaming_the_model([&] { plan_if_static(); });
}

Engine::Engine(ir::Graph graph, const Options& options, std::string subject,
               std::shared_ptr<Shared> shared)
    : subject_(std::move(subject)),
      options_(resolve(options)),
      program_(rewritten(std::move(graph), options_, shared->weights)),
      inputs_(ir::public_ports(program_.graph, program_.graph.inputs)),
      outputs_(ir::public_ports(program_.graph, program_.graph.outputs)),
      shared_(std::move(shared)),
      plans_(options_.max_plans) {
  if (shared_->backends.empty()) shared_->backends = make_backends(options_, shared_->warnings);
}

std::vector<std::shared_ptr<const Engine>> Engine::for_signatures(std::vector<ir::Graph> graphs,
                                                                  const Options& options,
                                                                  const Tensor& file) {
  const auto shared = std::make_shared<Shared>();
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
  std::string key;
  write_plan_key(program_, inputs, key);
  if (plan_for(program_, inputs, key)->continuation) return;
  // There will be no other plan, and this one holds what it needs.
  for (ir::Value& value : program_.graph.values) value.constant = {};
}

std::vector<std::string> Engine::warnings() const {
  const std::scoped_lock lock(shared_->planning);
  return shared_->warnings;
}

std::shared_ptr<const Plan> Engine::find_plan(const std::string& key) const {
  const std::scoped_lock lock(caching_);
  return plans_.find(key);
}

std::shared_ptr<const Plan> Engine::plan_for(const Program& program, ops::Tensors inputs,
                                             const std::string& key) const {
  if (auto plan = find_plan(key)) return plan;
  const std::scoped_lock planning(shared_->planning);
  if (auto plan = find_plan(key)) return plan;  // made by the thread that this one waited for

  auto plan = std::make_shared<Plan>(
      make_plan(program, inputs, shared_->backends, options_, shared_->graphs));
  plan->key = key;
  if (!plan->warning.empty() && std::ranges::count(shared_->warnings, plan->warning) == 0) {
    shared_->warnings.push_back(plan->warning);
  }
  // A lone operator may be called in a loop, and would then fault its pages in again each time.
  if (shared_->weights.settle() >= least_trimmed_bytes && subject_.empty()) trim_heap();
  const std::scoped_lock caching(caching_);
  plans_.insert(key, plan);
  return plan;
}

std::size_t find_signature(std::span<const std::shared_ptr<const Engine>> engines,
                           std::string_view name) {
  std::string known;
  for (std::size_t i = 0; i < engines.size(); ++i) {
    const std::string& signature = engines[i]->program().graph.signature;
    if (signature.empty()) continue;
    if (signature == name) return i;
    known += fmt::format("{}\"{}\"", known.empty() ? "" : ", ", signature);
  }
  fail("there is no signature \"{}\": the model has {}", name, known.empty() ? "none" : known);
}

}  // namespace junco::runtime
