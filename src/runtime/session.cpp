#include "junco/session.hpp"

#include <optional>

#include "core/fork.hpp"
#include "graph/draws.hpp"
#include "runtime/arguments.hpp"
#include "runtime/executor.hpp"
#include "runtime/options.hpp"
#include "runtime/signatures.hpp"

namespace junco {

struct Session::Parts {
  explicit Parts(const Model& model) : engines(model.engines_), current(model.current_) {
    for (const auto& engine : engines) executors.emplace_back(engine, &state, &interruption);
    start_draws();
  }

  Model::Engines engines;
  std::size_t current;
  const ir::Graph& graph = engines[0]->graph();
  const Options& options = engines[0]->options();
  runtime::State state{graph.state};
  runtime::Interruption interruption{.timeout_seconds = options.timeout_seconds};
  std::vector<runtime::Executor> executors = {};  ///< one for each engine
  std::optional<int> seeded_in = {};  ///< the `fork_generation` in which it took a fresh seed

  void start_draws() {
    if (graph.random_state < 0) return;
    ir::seed_draws(state.current[graph.random_state], options.seed);
    if (!options.seed) seeded_in = fork_generation();
  }

  runtime::Executor& begin_run() {
    if (current == 0) runtime::check_can_run(graph);
    // A child of `fork` would draw what its parent and its siblings do.
    if (seeded_in && seeded_in != fork_generation()) start_draws();
    return executors[current];
  }
};

Session::Session(const Model& model) {
  const Budget budget(model.engines_[0]->account());
  parts_ = std::make_unique<Parts>(model);
}

Session::Session(const Model& model, const Allocator& allocator) : Session(model) {
  for (runtime::Executor& executor : parts_->executors) executor.set_allocator(allocator);
}

Session::Session(Session&& other) noexcept = default;
Session& Session::operator=(Session&& other) noexcept = default;
Session::~Session() = default;

std::vector<Tensor> Session::run(List<Tensor> inputs) { return parts_->begin_run().run(inputs); }

void Session::run(List<Tensor> inputs, List<Tensor> outputs) {
  parts_->begin_run().run(inputs, outputs);
}

std::vector<Tensor> Session::run_into(List<Tensor> inputs, List<Tensor> outputs) {
  return parts_->begin_run().run_with_some(inputs, outputs);
}

std::optional<std::vector<TensorType>> Session::result_types(List<TensorType> inputs) {
  return parts_->begin_run().result_types(inputs);
}

Profile Session::profile(List<Tensor> inputs, int runs) {
  return parts_->begin_run().profile(inputs, runs);
}

Profile Session::profile(List<Tensor> inputs, List<Tensor> outputs) {
  return parts_->begin_run().profile(inputs, outputs);
}

void Session::reset() {
  parts_->state.assign(parts_->graph.state);
  parts_->start_draws();
}

std::vector<StateTensor> Session::state() const {
  const std::vector<Tensor>& values = parts_->state.current;
  const auto ports = std::span(parts_->graph.inputs).last(values.size());
  std::vector<StateTensor> state(values.size());
  for (std::size_t i = 0; i < state.size(); ++i) state[i] = {ports[i].name, values[i].clone()};
  return state;
}

void Session::set_state(List<Tensor> values) {
  const std::vector<Tensor>& current = parts_->state.current;
  const auto names = std::span(parts_->graph.inputs).last(current.size());
  std::vector<Port> ports(current.size());
  for (std::size_t i = 0; i < ports.size(); ++i) ports[i] = {names[i].name, current[i].type()};
  runtime::check_inputs(ports, values);
  parts_->state.assign(values);
}

void Session::select(std::string_view signature) {
  parts_->current = runtime::find_signature(parts_->engines, signature);
}

void Session::cancel() noexcept { parts_->interruption.is_cancelled = true; }

void Session::resume() noexcept { parts_->interruption.is_cancelled = false; }

void Session::set_timeout(double seconds) {
  runtime::check_timeout(seconds);
  parts_->interruption.timeout_seconds = seconds;
}

std::size_t Session::arena_bytes() const {
  std::size_t bytes = 0;
  for (const runtime::Executor& executor : parts_->executors) bytes += executor.arena_bytes();
  return bytes;
}

}  // namespace junco
