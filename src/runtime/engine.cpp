#include "runtime/engine.hpp"

#include <algorithm>
#include <unordered_set>

#include "backends/plugin/backend.hpp"
#include "core/check.hpp"
#include "core/spare_pages.hpp"
#include "core/tensor.hpp"
#include "formats/onnx/converters/attention/spell_out.hpp"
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

ir::Graph rewritten(ir::Graph graph, bool is_model, const Options& options,
                    plan::WeightStore& weights) {
  if (is_model) passes::widen_halves(graph);  // a lone operator has nothing between nodes
  if (plan::allows_rewrites(options)) {
    blaming_the_model([&] {
      if (options.backends.front() != "cpu") {
        passes::expand_block_products(graph);
        formats::onnx::spell_out_attention(graph);
      }
      passes::rewrite_at_load(graph);
    });
  }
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
      stage_(rewritten(std::move(graph), subject_.empty(), options_, shared->weights)),
      inputs_(ir::public_ports(stage_.graph, stage_.graph.inputs)),
      outputs_(ir::public_ports(stage_.graph, stage_.graph.outputs)),
      weight_bytes_(constant_bytes(stage_.graph)),
      shared_(std::move(shared)),
      plans_(options_.max_plans) {
  if (shared_->backends.empty()) shared_->backends = make_backends(options_, shared_->warnings);
  for (const auto& backend : shared_->backends) {
    // Behind a plug-in, too, there may be a driver.
    const bool has_driver = backend->device() != nullptr || backends::is_plugin(*backend);
    if (has_driver) shared_->device_process = fork_generation();
  }
}

std::shared_ptr<const Engine> Engine::for_graph(ir::Graph graph, const Options& options,
                                                std::string subject, plan::Graphs graphs) {
  check_limits(options);
  const auto shared = std::make_shared<Shared>();
  shared->account = std::make_shared<MemoryAccount>(options.max_memory);
  shared->graphs = graphs;
  Budget budget(shared->account.get(), options.timeout_seconds);
  budget.allow_for(constant_bytes(graph));
  const std::shared_ptr<Engine> engine(
      new Engine(std::move(graph), options, std::move(subject), shared));
  shared->weights.end_adoption();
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
  shared->weights = plan::WeightStore(std::as_bytes(file.values<std::uint8_t>()));
  std::vector<std::shared_ptr<Engine>> engines;
  engines.reserve(graphs.size());
  for (ir::Graph& graph : graphs) {
    engines.emplace_back(new Engine(std::move(graph), options, {}, shared));
  }
  shared->weights.end_adoption();
  for (const auto& engine : engines) blaming_the_model([&] { engine->plan_if_static(); });
  release_spare_pages();  // so that what settling frees goes back to the system
  shared->weights.settle();
  return {engines.begin(), engines.end()};
}

void Engine::plan_if_static() {
  ir::Graph& graph = stage_.graph;
  std::vector<Tensor> inputs;
  for (const ir::Port& input : graph.inputs) {
    if (!graph.type(input.value).shape.is_static()) return;
    inputs.push_back(tensor_without_elements(graph.type(input.value)));
  }
  if (!ir::find_read_inputs(graph).empty()) return;
  plan::check_tensors_fit(graph);
  if (!may_plan_at_load(graph)) return;
  Binding binding;
  compile(binding, stage_, inputs);
  if (binding.plan->program->continuation) return;
  // There will be no other plan, and this one holds what it needs.
  for (ir::Value& value : graph.values) value.constant = {};
}

void Engine::refuse_child() {
  fail<Unsupported>(
      "a model that runs on a device cannot run in a child of fork; start the "
      "process with exec, or fork before any device or plug-in is used");
}

std::vector<std::string> Engine::warnings() const {
  const ForkSafeLock lock(shared_->warning);
  return shared_->warnings;
}

void Engine::add_warning(const std::string& warning) const {
  const ForkSafeLock lock(shared_->warning);
  if (std::ranges::count(shared_->warnings, warning) == 0) shared_->warnings.push_back(warning);
}

Effort Engine::update(Binding& binding, const plan::Stage& stage, ops::Tensors inputs) const {
  binding.inputs_read.clear();
  const std::shared_ptr<const plan::Plan> last = binding.plan;
  const bool has_last = last && last->program->stage_serial == stage.serial;
  std::optional<Effort> effort = has_last ? update_from(last, binding, inputs) : std::nullopt;
  if (!effort) plans_.list_programs(stage, binding.programs);
  for (auto first = binding.programs.begin(); !effort && first != binding.programs.end(); ++first) {
    if (has_last && (*first)->program == last->program) continue;
    effort = update_from(*first, binding, inputs);
    if (effort) plans_.keep_program(*first);
  }
  binding.programs.clear();
  if (!effort) {
    if (Budget* budget = Budget::current()) budget->allow_for(weight_bytes_);
    compile(binding, stage, inputs);
  }
  binding.remember(inputs);
  return effort.value_or(Effort::compiled);
}

std::optional<Effort> Engine::update_from(const std::shared_ptr<const plan::Plan>& base,
                                          Binding& binding, ops::Tensors inputs) const {
  if (!base->program->shapes.run(inputs, binding.symbols)) return {};
  if (base->serves(binding.symbols)) {
    binding.plan = base;
    return Effort::found;
  }
  plan::write_plan_key(*base->program, binding.symbols, binding.key);
  if (std::shared_ptr<const plan::Plan> kept = plans_.find(binding.key)) {
    binding.plan = std::move(kept);
    return Effort::found;
  }
  const std::shared_ptr<const plan::Plan> bound = plan::bind_again(*base, binding.symbols);
  if (!bound) return {};
  plans_.insert(bound);
  binding.plan = bound;
  return Effort::bound;
}

void Engine::compile(Binding& binding, const plan::Stage& stage, ops::Tensors inputs) const {
  // The reference is an oracle for the symbols too. A device's launches are tuned for one shape,
  // and a plug-in claims and compiles for one.
  const bool is_open = plan::allows_rewrites(options_) && !shared_->device_process;
  try {
    binding.plan =
        first_plan(stage, inputs, shared_->backends,
                   is_open ? ir::Generality::open : ir::Generality::exact, binding.symbols);
  } catch (const backends::DeviceFailure& failure) {
    const std::string warning = excuse(failure, options_);
    std::vector<std::shared_ptr<backends::Backend>> on_host = shared_->backends;
    std::erase_if(on_host, [](const auto& backend) { return backend->device() != nullptr; });
    binding.plan = first_plan(stage, inputs, on_host, ir::Generality::exact, binding.symbols);
    add_warning(warning);
  }
  plans_.keep_program(binding.plan);
}

std::shared_ptr<const plan::Plan> Engine::first_plan(const plan::Stage& stage, ops::Tensors inputs,
                                                     plan::Backends backends,
                                                     ir::Generality generality,
                                                     std::vector<std::int64_t>& symbols) const {
  std::unique_ptr<plan::Program> program =
      plan::compile(stage, inputs, {backends, options_, shared_->graphs}, generality, symbols);
  std::optional<ForkBarrier> barrier;  // a driver may itself fork, and no child uses its model
  if (!shared_->device_process) barrier.emplace();
  const std::scoped_lock lowering(shared_->lowering);
  std::shared_ptr<const plan::Plan> plan = plan::bind_first(std::move(program), symbols);
  shared_->weights.settle();
  return plan;
}

}  // namespace junco::runtime
