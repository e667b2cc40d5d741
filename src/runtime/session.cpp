#include "junco/session.hpp"

#include "runtime/executor.hpp"
#include "runtime/options.hpp"

namespace junco {

struct Session::Parts {
  explicit Parts(const Model& model) : engines(model.engines_), current(model.current_) {}

  Model::Engines engines;
  std::size_t current;
  runtime::State state{initial_state()};
  runtime::Interruption interruption{.timeout_seconds = engines[0]->options().timeout_seconds};
  std::vector<runtime::Executor> executors = {};  ///< one for each engine

  const std::vector<Tensor>& initial_state() const { return engines[0]->program().graph.state; }
};

Session::Session(const Model& model) {
  const Budget budget(model.engines_[0]->account());
  parts_ = std::make_unique<Parts>(model);
  for (const auto& engine : model.engines_) {
    parts_->executors.emplace_back(engine, &parts_->state, &parts_->interruption);
  }
}

Session::Session(Session&& other) noexcept = default;
Session& Session::operator=(Session&& other) noexcept = default;
Session::~Session() = default;

std::vector<Tensor> Session::run(List<Tensor> inputs) {
  return parts_->executors[parts_->current].run(inputs);
}

void Session::run(List<Tensor> inputs, List<Tensor> outputs) {
  parts_->executors[parts_->current].run(inputs, outputs);
}

Profile Session::profile(List<Tensor> inputs, int runs) {
  return parts_->executors[parts_->current].profile(inputs, runs);
}

Profile Session::profile(List<Tensor> inputs, List<Tensor> outputs) {
  return parts_->executors[parts_->current].profile(inputs, outputs);
}

void Session::reset() { parts_->state.reset(parts_->initial_state()); }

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
