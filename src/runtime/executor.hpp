#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "runtime/engine.hpp"
#include "runtime/input_backup.hpp"
#include "runtime/recorder.hpp"
#include "runtime/state.hpp"
#include "runtime/workspace.hpp"

namespace junco::runtime {

/// Is called before each plan runs, and says what to call after its steps.
using Watcher = std::function<AfterStep(const Binding&, ops::Tensors inputs)>;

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
  /// Replaces those of `outputs` that do not suit the results. One that is an input keeps what a
  /// failed run wrote to it.
  void run_reusing(ops::Tensors inputs, std::vector<Tensor>& outputs);
  /// As `Session::run_into`.
  std::vector<Tensor> run_with_some(ops::Tensors inputs, ops::Tensors given);
  std::optional<std::vector<TensorType>> result_types(List<TensorType> types);
  Profile profile(ops::Tensors inputs, int runs);
  Profile profile(ops::Tensors inputs, ops::Tensors outputs);

  /// For all later runs.
  void set_watcher(Watcher watcher) { watcher_ = std::move(watcher); }
  void set_allocator(const Allocator& allocator) { workspace_->set_allocator(allocator); }

  std::size_t arena_bytes() const { return workspace_->arena_bytes(); }

 private:
  /// Of the outputs that exist before a run.
  enum class Given { may_be_replaced, are_the_callers };
  void run_filling(ops::Tensors inputs, std::vector<Tensor>& outputs, Given given);
  /// Runs the last stage into the caller's tensors, which may be among the model's `inputs`.
  void finish_for_caller(const Binding& binding, ops::Tensors inputs, ops::Tensors of_stage,
                         ops::Tensors outputs);
  Budget begin_run();
  void rewind() { next_binding_ = next_inner_ = 0; }
  template <class Run>
  Profile record(int runs, const Run& run_once);
  /// Runs all stages but the last, and returns that one's binding. `inputs` then names its inputs,
  /// which `held` keeps alive.
  const Binding& run_to_last_stage(const plan::Stage& stage, ops::Tensors& inputs,
                                   std::vector<Tensor>& held);
  /// Runs all stages. Replaces those of `results` that do not suit the results.
  void run_stages(const plan::Stage& stage, ops::Tensors inputs, std::vector<Tensor>& results);
  /// For the next stage of this run.
  const Binding& bind(const plan::Stage& stage, ops::Tensors inputs);
  /// Runs a stage that is not the last, and all that follows it up to the last part of its
  /// remainder. Returns that part's inputs.
  std::vector<Tensor> run_with_remainder(const Binding& binding, ops::Tensors inputs);
  std::vector<Tensor> run_boundary_node(const plan::Plan& plan, std::size_t index,
                                        ops::Tensors operands);
  std::vector<Tensor> run_loop(const Loop& loop, const plan::Stage& body, ops::Tensors operands);
  void run_into(const Binding& binding, ops::Tensors inputs, std::vector<Tensor>& results);
  void run_steps(const Binding& binding, ops::Tensors inputs, ops::Tensors outputs);
  /// Runs the model's last stage, and moves its state on.
  void finish(const Binding& binding, ops::Tensors inputs, ops::Tensors outputs);

  std::shared_ptr<const Engine> engine_;
  State* state_;
  const Interruption* interruption_;
  std::deque<Binding> bindings_;  // of the stages, in the order in which a run meets them
  std::size_t next_binding_ = 0;
  std::shared_ptr<Workspace> workspace_ = std::make_shared<Workspace>();
  OverlapFilter overlaps_;
  InputBackup backup_;
  Recorder* recorder_ = nullptr;  // only while profiling
  std::vector<Span> times_;
  Watcher watcher_;
  // For the bodies of loops, in the same order. They use this one's workspace.
  std::vector<std::unique_ptr<Executor>> inner_;
  std::size_t next_inner_ = 0;
  // Kept for their capacity: the caller's tensors, followed by the state.
  std::vector<Tensor> all_inputs_;
  std::vector<Tensor> all_outputs_;
};

}  // namespace junco::runtime
