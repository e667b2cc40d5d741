#include "junco/session.hpp"

#include <deque>
#include <optional>

#include "core/fork.hpp"
#include "graph/draws.hpp"
#include "runtime/executor.hpp"
#include "runtime/options.hpp"
#include "runtime/signatures.hpp"

namespace junco {

struct Session::Parts {
  explicit Parts(const Model& model) : engines(model.engines_), current(model.current_) {
    add_executors();
    start_draws();
  }

  Model::Engines engines;
  std::size_t current;
  const ir::Graph& graph = engines[0]->program().graph;
  const Options& options = engines[0]->options();
  runtime::State state{graph.state};
  runtime::Interruption interruption{.timeout_seconds = options.timeout_seconds};
  std::deque<runtime::Executor> executors = {};  ///< one for each engine
  std::optional<int> seeded_in = {};  ///< the `fork_generation` in which it took a fresh seed

  void add_executors() {
    while (executors.size() < engines.size()) {
      executors.emplace_back(engines[executors.size()], &state, &interruption);
    }
  }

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

Session::Session(Session&& other) noexcept = default;
Session& Session::operator=(Session&& other) noexcept = default;
Session::~Session() = default;

std::vector<Tensor> Session::run(List<Tensor> inputs) { return parts_->begin_run().run(inputs); }

void Session::run(List<Tensor> inputs, List<Tensor> outputs) {
  parts_->begin_run().run(inputs, outputs);
}

Profile Session::profile(List<Tensor> inputs, int runs) {
  return parts_->begin_run().profile(inputs, runs);
}

Profile Session::profile(List<Tensor> inputs, List<Tensor> outputs) {
  return parts_->begin_run().profile(inputs, outputs);
}

void Session::reset() {
  parts_->state.reset(parts_->graph.state);
  parts_->start_draws();
}

void Session::select(std::string_view signature) {
  const std::size_t found = runtime::find_signature(parts_->engines, signature);
  parts_->add_executors();
  parts_->current = found;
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
