#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/engine.hpp"
#include "runtime/input_backup.hpp"
#include "runtime/recorder.hpp"
#include "runtime/state.hpp"
#include "runtime/workspace.hpp"

namespace junco::runtime {

/// Is called before each plan runs, and says what to call after its steps.
using Watcher = std::function<AfterStep(const Plan&, ops::Tensors inputs, bool is_in_loop)>;

/// What may end a session's runs early.
struct Interruption {
  std::atomic<bool> is_cancelled = false;
  double timeout_seconds = 0;
};

/// Takes one thread's runs of a model through its stages.
class Executor {
 public:
  /// The other two outlive the executor. `state` may be null for a model that has none. Without
  /// `interruption`, the options' timeout holds.
  explicit Executor(std::shared_ptr<const Engine> engine, State* state = nullptr,
                    const Interruption* interruption = nullptr)
      : engine_(std::move(engine)),
        state_(state != nullptr && !state->current.empty() ? state : nullptr),
        interruption_(interruption) {}

  std::vector<Tensor> run(ops::Tensors inputs);
  void run(ops::Tensors inputs, ops::Tensors outputs);
  Profile profile(ops::Tensors inputs, int runs);
  Profile profile(ops::Tensors inputs, ops::Tensors outputs);

  /// For all later runs.
  void set_watcher(Watcher watcher) { watcher_ = std::move(watcher); }

  std::size_t arena_bytes() const {
    return workspace_.arena_bytes() + (inner_ ? inner_->arena_bytes() : 0);
  }

 private:
  Budget begin_run() const;
  template <class Run>
  Profile record(int runs, const Run& run_once);
  /// Replaces those of `outputs` that do not suit the results.
  void run_reusing(ops::Tensors inputs, std::vector<Tensor>& outputs);
  /// Runs all stages but the last, and returns that one's plan. `inputs` then names its inputs,
  /// which `held` keeps alive.
  const Plan& run_to_last_stage(const Program& program, ops::Tensors& inputs,
                                std::vector<Tensor>& held);
  const Plan& plan_for(std::size_t stage, const Program& program, ops::Tensors inputs);
  /// Runs the nodes between two stages on the first one's results, and returns the second's inputs.
  std::vector<Tensor> cross_boundary(const Plan& plan, ops::Tensors results);
  std::vector<Tensor> run_loop(const Loop& loop, const Program& body, ops::Tensors operands);
  std::vector<Tensor> run_allocating(const Plan& plan, ops::Tensors inputs);
  void run_steps(const Plan& plan, ops::Tensors inputs, ops::Tensors outputs);
  /// Runs the model's last stage, and moves its state on.
  void finish(const Plan& plan, ops::Tensors inputs, ops::Tensors outputs);

  std::shared_ptr<const Engine> engine_;
  State* state_;
  const Interruption* interruption_;
  // The plans of the previous run, which need no lock to find.
  std::vector<std::shared_ptr<const Plan>> stages_;
  std::string key_;
  Workspace workspace_;
  OverlapFilter overlaps_;
  InputBackup backup_;
  Recorder* recorder_ = nullptr;  // only while profiling
  std::vector<Span> times_;
  Watcher watcher_;
  std::unique_ptr<Executor> inner_;  // for the bodies of loops
  // Kept for their capacity: the caller's tensors, followed by the state.
  std::vector<Tensor> all_inputs_;
  std::vector<Tensor> all_outputs_;
};

}  // namespace junco::runtime
