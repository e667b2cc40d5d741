#include "runtime/executor.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/check.hpp"
#include "core/tensor.hpp"
#include "graph/control.hpp"
#include "kernels/simd/control.hpp"
#include "ops/dispatch.hpp"
#include "runtime/arguments.hpp"

namespace junco::runtime {
namespace {

template <class Checks>
void check_arguments(const Engine& engine, const Checks& checks) {
  if (engine.subject().empty()) return checks();
  with_context([&] { return engine.subject(); }, checks);
}

/// For a scope, the caller's tensors followed by any state.
class WithState {
 public:
  WithState(ops::Tensors given, const std::vector<Tensor>* state, std::vector<Tensor>& room)
      : tensors(given), room_(room) {
    if (state == nullptr) return;
    room.assign(given.begin(), given.end());
    room.insert(room.end(), state->begin(), state->end());
    tensors = room;
  }
  WithState(const WithState&) = delete;
  WithState& operator=(const WithState&) = delete;
  ~WithState() { room_.clear(); }

  ops::Tensors tensors;

 private:
  std::vector<Tensor>& room_;
};

std::vector<Tensor> allocate_all(std::span<const TensorType> types) {
  std::vector<Tensor> tensors(types.size());
  std::ranges::transform(types, tensors.begin(), uninitialized_tensor);
  return tensors;
}

}  // namespace

Budget Executor::begin_run() const {
  engine_->check_process();
  if (interruption_ == nullptr) {
    return Budget(engine_->account(), engine_->options().timeout_seconds);
  }
  return Budget(engine_->account(), interruption_->timeout_seconds, &interruption_->is_cancelled);
}

std::vector<Tensor> Executor::run(ops::Tensors inputs) {
  std::vector<Tensor> outputs;
  run_reusing(inputs, outputs);
  return outputs;
}

void Executor::run_reusing(ops::Tensors inputs, std::vector<Tensor>& outputs) {
  check_arguments(*engine_, [&] { check_inputs(engine_->inputs(), inputs); });
  const Budget budget = begin_run();
  budget.check_time();
  const kernels::FloatModeGuard float_mode;
  WithState all(inputs, state_ ? &state_->current : nullptr, all_inputs_);
  std::vector<Tensor> held;
  const Plan& plan = run_to_last_stage(engine_->program(), all.tensors, held);
  outputs.resize(engine_->outputs().size());
  std::size_t new_bytes = 0;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i] && outputs[i].type() == plan.outputs[i]) continue;
    budget.check_room(new_bytes += plan.outputs[i].bytes());
    const Budget of_the_caller;  // they must fit, but the model does not hold them
    outputs[i] = uninitialized_tensor(plan.outputs[i]);
  }
  overlaps_.may_overlap(inputs, outputs);  // sizes it, so that a run into these allocates nothing
  finish(plan, all.tensors, outputs);
}

template <class Run>
Profile Executor::record(int runs, const Run& run_once) {
  Recorder recorder(engine_->options());
  recorder_ = &recorder;
  const auto stop = [](Executor* executor) { executor->recorder_ = nullptr; };
  const std::unique_ptr<Executor, decltype(stop)> stop_at_exit(this, stop);
  for (int run = 0; run < runs; ++run) {
    const Time start = Time::clock::now();
    run_once();
    recorder.add_run(start);
  }
  return std::move(recorder).finish();
}

Profile Executor::profile(ops::Tensors inputs, int runs) {
  check(runs > 0, "runs is {}, and must be 1 or more", runs);
  std::vector<Tensor> outputs;
  return record(runs, [&] { run_reusing(inputs, outputs); });
}

Profile Executor::profile(ops::Tensors inputs, ops::Tensors outputs) {
  return record(1, [&] { run(inputs, outputs); });
}

void Executor::run_steps(const Plan& plan, ops::Tensors inputs, ops::Tensors outputs) {
  if (watcher_)
    return workspace_.watch(plan.schedule, inputs, outputs, watcher_(plan, inputs, false));
  if (recorder_ == nullptr) return workspace_.run(plan.schedule, inputs, outputs);
  times_.resize(plan.schedule.steps.size());
  workspace_.run(plan.schedule, inputs, outputs, times_.data());
  recorder_->add_steps(plan, times_);
}

void Executor::run(ops::Tensors inputs, ops::Tensors outputs) {
  check_arguments(*engine_, [&] {
    check_inputs(engine_->inputs(), inputs);
    check_outputs(engine_->outputs(), outputs, inputs, overlaps_);
  });
  const Budget budget = begin_run();
  budget.check_time();
  const kernels::FloatModeGuard float_mode;
  WithState all(inputs, state_ ? &state_->current : nullptr, all_inputs_);
  std::vector<Tensor> held;
  const Plan& plan = run_to_last_stage(engine_->program(), all.tensors, held);
  check_arguments(*engine_,
                  [&] { check_output_shapes(engine_->outputs(), outputs, plan.outputs); });
  backup_.protect(plan.is_early_output, inputs, outputs,
                  [&] { finish(plan, all.tensors, outputs); });
}

void Executor::finish(const Plan& plan, ops::Tensors inputs, ops::Tensors outputs) {
  if (state_ == nullptr) return run_steps(plan, inputs, outputs);
  const WithState all(outputs, &state_->next, all_outputs_);
  for (std::size_t i = outputs.size(); i < all.tensors.size(); ++i) {
    check(plan.outputs[i].shape == all.tensors[i].shape(),
          "state \"{}\" is {}, but its update is {}", engine_->program().graph.outputs[i].name,
          all.tensors[i].type(), plan.outputs[i]);
  }
  run_steps(plan, inputs, all.tensors);
  state_->current.swap(state_->next);
}

const Plan& Executor::run_to_last_stage(const Program& program, ops::Tensors& inputs,
                                        std::vector<Tensor>& held) {
  const Plan* plan = &plan_for(0, program, inputs);
  for (std::size_t stage = 1; plan->continuation; ++stage) {
    held = cross_boundary(*plan, run_allocating(*plan, inputs));
    inputs = held;
    plan = &plan_for(stage, plan->continuation->rest, inputs);
  }
  return *plan;
}

const Plan& Executor::plan_for(std::size_t stage, const Program& program, ops::Tensors inputs) {
  if (stage == stages_.size()) stages_.emplace_back();
  if (!stages_[stage] || !is_plan_key(program, inputs, stages_[stage]->key)) {
    write_plan_key(program, inputs, key_);
    Budget::current()->allow_for(engine_->weight_bytes());
    stages_[stage] = engine_->plan_for(program, inputs, key_);
  }
  return *stages_[stage];
}

std::vector<Tensor> Executor::cross_boundary(const Plan& plan, ops::Tensors results) {
  const Continuation& next = *plan.continuation;
  std::unordered_map<ir::ValueId, Tensor> known;
  const auto remember = [&](const std::vector<ir::ValueId>& ids, ops::Tensors tensors) {
    for (std::size_t i = 0; i < ids.size(); ++i) known[ids[i]] = tensors[i];
  };
  const auto recall = [&](ir::ValueId id) {
    const Tensor* constant = next.rest.graph.constant(id);
    return constant != nullptr ? *constant : known[id];
  };

  remember(next.results, results);
  auto body = next.bodies.begin();
  for (std::size_t index = 0; index < next.boundary.size(); ++index) {
    const ir::Node& node = next.boundary[index];
    std::vector<Tensor> operands(node.inputs.size());
    std::ranges::transform(node.inputs, operands.begin(), recall);
    const auto evaluate = [&] {
      if (const Loop* loop = node.op.as<Loop>()) return run_loop(*loop, *body++, operands);
      const Time start = recorder_ != nullptr ? Time::clock::now() : Time();
      std::vector<Tensor> outputs = ops::evaluate(node.op, operands);
      if (recorder_ != nullptr) recorder_->add_boundary_node(plan, index, operands, outputs, start);
      return outputs;
    };
    remember(node.outputs, with_context([&] { return ir::describe(node); }, evaluate));
  }
  std::vector<Tensor> inputs(next.rest.graph.inputs.size());
  std::ranges::transform(next.rest.graph.inputs, inputs.begin(), recall, &ir::Port::value);
  return inputs;
}

std::vector<Tensor> Executor::run_loop(const Loop& loop, const Program& body,
                                       ops::Tensors operands) {
  if (!inner_) inner_ = std::make_unique<Executor>(engine_);
  inner_->recorder_ = recorder_;
  if (watcher_) {
    inner_->watcher_ = [outer = watcher_](const Plan& plan, ops::Tensors inputs, bool) {
      return outer(plan, inputs, true);
    };
  }
  return ir::run_loop(loop, operands, [&](ops::Tensors inputs) {
    Budget::current()->check_time();
    std::vector<Tensor> held;
    const Plan& plan = inner_->run_to_last_stage(body, inputs, held);
    return inner_->run_allocating(plan, inputs);
  });
}

std::vector<Tensor> Executor::run_allocating(const Plan& plan, ops::Tensors inputs) {
  std::vector<Tensor> outputs = allocate_all(plan.outputs);
  run_steps(plan, inputs, outputs);
  return outputs;
}

}  // namespace junco::runtime
