#include "runtime/engine.hpp"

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

ir::Graph rewritten(ir::Graph graph, const Options& options) {
  if (allows_rewrites(options)) blaming_the_model([&] { passes::rewrite_at_load(graph); });
  return graph;
}

std::vector<Port> typed_ports(const ir::Graph& graph, const std::vector<ir::Port>& ports) {
  std::vector<Port> typed;
  typed.reserve(ports.size());
  for (const ir::Port& port : std::span(ports).first(ports.size() - graph.state.size())) {
    typed.push_back({port.name, graph.type(port.value), port.alias});
  }
  return typed;
}

}  // namespace

Engine::Engine(ir::Graph graph, const Options& options, std::string subject)
    : subject_(std::move(subject)),
      options_(resolve(options)),
      program_(rewritten(std::move(graph), options_)),
      inputs_(typed_ports(program_.graph, program_.graph.inputs)),
      outputs_(typed_ports(program_.graph, program_.graph.outputs)),
      backends_(make_backends(options_)),
      plans_(options_.max_plans) {
  blaming_the_model([&] { plan_if_static(); });
}

void Engine::plan_if_static() const {
  std::vector<Tensor> inputs;
  for (std::size_t i = 0; i < program_.graph.inputs.size(); ++i) {
    const TensorType& type = program_.graph.type(program_.graph.inputs[i].value);
    if (!type.shape.is_static()) return;
    inputs.push_back(tensor_without_elements(type));
    if (ir::is_keyed(program_.keyed[i], inputs.back())) return;
  }
  std::string key;
  write_plan_key(program_, inputs, key);
  plan_for(program_, inputs, key);
}

std::shared_ptr<const Plan> Engine::find_plan(const std::string& key) const {
  const std::scoped_lock lock(caching_);
  return plans_.find(key);
}

std::shared_ptr<const Plan> Engine::plan_for(const Program& program, ops::Tensors inputs,
                                             const std::string& key) const {
  if (auto plan = find_plan(key)) return plan;
  const std::scoped_lock planning(planning_);
  if (auto plan = find_plan(key)) return plan;  // made by the thread that this one waited for

  auto plan = std::make_shared<Plan>(make_plan(program, inputs, backends_, options_));
  plan->key = key;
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
