#include "runtime/executor.hpp"

#include <algorithm>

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

std::vector<Tensor> tensors_in(const std::vector<Tensor>& slots,
                               const std::vector<ir::ValueId>& ids) {
  std::vector<Tensor> tensors(ids.size());
  std::ranges::transform(ids, tensors.begin(),
                         [&](ir::ValueId id) { return id == ir::no_value ? Tensor() : slots[id]; });
  return tensors;
}

void put_into(std::vector<Tensor>& slots, const std::vector<ir::ValueId>& ids,
              std::vector<Tensor> tensors) {
  for (std::size_t i = 0; i < ids.size(); ++i) slots[ids[i]] = std::move(tensors[i]);
}

}  // namespace

Budget Executor::begin_run() {
  rewind();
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

std::vector<Tensor> Executor::run_with_some(ops::Tensors inputs, ops::Tensors given) {
  check(given.size() == engine_->outputs().size(), "expected {} outputs, got {}",
        engine_->outputs().size(), given.size());
  std::vector<Tensor> outputs(given.begin(), given.end());
  run_filling(inputs, outputs, Given::are_the_callers);
  return outputs;
}

void Executor::run_reusing(ops::Tensors inputs, std::vector<Tensor>& outputs) {
  run_filling(inputs, outputs, Given::may_be_replaced);
}

void Executor::run_filling(ops::Tensors inputs, std::vector<Tensor>& outputs, Given given) {
  check_arguments(*engine_, [&] { check_inputs(engine_->inputs(), inputs); });
  const Budget budget = begin_run();
  budget.check_time();
  const kernels::FloatModeGuard float_mode;
  WithState all(inputs, state_ ? &state_->current : nullptr, all_inputs_);
  std::vector<Tensor> held;
  const Binding& binding = run_to_last_stage(engine_->stage(), all.tensors, held);
  const plan::Plan& plan = *binding.plan;
  outputs.resize(engine_->outputs().size());
  std::size_t new_bytes = 0;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i] && (given == Given::are_the_callers || outputs[i].type() == plan.outputs[i]))
      continue;
    budget.check_room(new_bytes += plan.outputs[i].bytes());
    const Budget of_the_caller;  // they must fit, but the model does not hold them
    outputs[i] = uninitialized_tensor(plan.outputs[i]);
  }
  if (given == Given::are_the_callers) {
    check_arguments(*engine_,
                    [&] { check_outputs(engine_->outputs(), outputs, inputs, overlaps_); });
    return finish_for_caller(binding, inputs, all.tensors, outputs);
  }
  overlaps_.may_overlap(inputs, outputs);  // sizes it, so that a run into these allocates nothing
  finish(binding, all.tensors, outputs);
}

std::optional<std::vector<TensorType>> Executor::result_types(List<TensorType> types) {
  std::vector<Tensor> inputs(types.size());
  std::ranges::transform(types, inputs.begin(), tensor_without_elements);
  check_arguments(*engine_, [&] { check_inputs(engine_->inputs(), inputs); });
  if (!ir::find_read_inputs(engine_->graph()).empty()) return {};
  const Budget budget = begin_run();
  const kernels::FloatModeGuard float_mode;
  const WithState all(inputs, state_ ? &state_->current : nullptr, all_inputs_);
  const plan::Plan& plan = *bind(engine_->stage(), all.tensors).plan;
  if (plan.program->continuation) return {};
  return std::vector(plan.outputs.begin(), plan.outputs.begin() + std::ssize(engine_->outputs()));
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

void Executor::run_steps(const Binding& binding, ops::Tensors inputs, ops::Tensors outputs) {
  if (watcher_) return workspace_->watch(binding, inputs, outputs, watcher_(binding, inputs));
  if (recorder_ == nullptr) return workspace_->run(binding, inputs, outputs);
  times_.resize(binding.plan->steps.size());
  workspace_->run(binding, inputs, outputs, times_.data());
  recorder_->add_steps(binding.plan, times_);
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
  const Binding& binding = run_to_last_stage(engine_->stage(), all.tensors, held);
  finish_for_caller(binding, inputs, all.tensors, outputs);
}

void Executor::finish_for_caller(const Binding& binding, ops::Tensors inputs, ops::Tensors of_stage,
                                 ops::Tensors outputs) {
  const plan::Plan& plan = *binding.plan;
  check_arguments(*engine_,
                  [&] { check_output_shapes(engine_->outputs(), outputs, plan.outputs); });
  backup_.protect(plan.schedule->is_early_output, inputs, outputs,
                  [&] { finish(binding, of_stage, outputs); });
}

void Executor::finish(const Binding& binding, ops::Tensors inputs, ops::Tensors outputs) {
  if (state_ == nullptr) return run_steps(binding, inputs, outputs);
  const plan::Plan& plan = *binding.plan;
  const WithState all(outputs, &state_->next, all_outputs_);
  for (std::size_t i = outputs.size(); i < all.tensors.size(); ++i) {
    check(plan.outputs[i].shape == all.tensors[i].shape(),
          "state \"{}\" is {}, but its update is {}", engine_->graph().outputs[i].name,
          all.tensors[i].type(), plan.outputs[i]);
  }
  run_steps(binding, inputs, all.tensors);
  state_->current.swap(state_->next);
}

const Binding& Executor::run_to_last_stage(const plan::Stage& stage, ops::Tensors& inputs,
                                           std::vector<Tensor>& held) {
  const Binding* binding = &bind(stage, inputs);
  while (const plan::Continuation* next = binding->plan->program->continuation.get()) {
    held = run_with_remainder(*binding, inputs);
    inputs = held;
    binding = &bind(next->parts.back(), inputs);
  }
  return *binding;
}

void Executor::run_stages(const plan::Stage& stage, ops::Tensors inputs,
                          std::vector<Tensor>& results) {
  std::vector<Tensor> held;
  const Binding& last = run_to_last_stage(stage, inputs, held);
  run_into(last, inputs, results);
}

const Binding& Executor::bind(const plan::Stage& stage, ops::Tensors inputs) {
  if (next_binding_ == bindings_.size()) bindings_.emplace_back();
  Binding& binding = bindings_[next_binding_++];
  if (binding.serves(stage, inputs)) return binding;
  const Time start = recorder_ != nullptr ? Time::clock::now() : Time();
  const Effort effort = engine_->update(binding, stage, inputs);
  if (recorder_ != nullptr) recorder_->add_planning(effort, start);
  return binding;
}

std::vector<Tensor> Executor::run_with_remainder(const Binding& binding, ops::Tensors inputs) {
  const plan::Continuation& next = *binding.plan->program->continuation;
  const ir::Remainder& remainder = next.remainder;
  std::vector<Tensor> results;
  run_into(binding, inputs, results);
  std::vector<Tensor> slots = remainder.slots;
  std::ranges::move(results, std::ranges::copy(inputs, slots.begin()).out);

  auto body = next.bodies.begin();
  for (std::size_t index = 0; index < remainder.boundary.size(); ++index) {
    const ir::Node& node = remainder.boundary[index];
    const std::vector<Tensor> operands = tensors_in(slots, node.inputs);
    const auto evaluate = [&] {
      const Loop* loop = node.op.as<Loop>();
      return loop ? run_loop(*loop, *body++, operands)
                  : run_boundary_node(*binding.plan, index, operands);
    };
    put_into(slots, node.outputs, with_context([&] { return ir::describe(node); }, evaluate));
  }
  for (std::size_t i = 0; i + 1 < next.parts.size(); ++i) {
    std::vector<Tensor> of_part;
    run_stages(next.parts[i], tensors_in(slots, remainder.parts[i].operands), of_part);
    put_into(slots, remainder.parts[i].results, std::move(of_part));
  }
  return tensors_in(slots, remainder.parts.back().operands);
}

std::vector<Tensor> Executor::run_boundary_node(const plan::Plan& plan, std::size_t index,
                                                ops::Tensors operands) {
  const Time start = recorder_ != nullptr ? Time::clock::now() : Time();
  const ir::Node& node = plan.program->continuation->remainder.boundary[index];
  std::vector<Tensor> results = ops::evaluate(node.op, operands);
  if (recorder_ != nullptr) recorder_->add_boundary_node(plan, index, operands, results, start);
  return results;
}

std::vector<Tensor> Executor::run_loop(const Loop& loop, const plan::Stage& body,
                                       ops::Tensors operands) {
  if (next_inner_ == inner_.size()) inner_.push_back(std::make_unique<Executor>(engine_));
  Executor& inner = *inner_[next_inner_++];
  inner.workspace_ = workspace_;
  inner.recorder_ = recorder_;
  inner.watcher_ = watcher_;
  return ir::run_loop(loop, operands, [&](ops::Tensors inputs, std::vector<Tensor>& results) {
    Budget::current()->check_time();
    inner.rewind();
    inner.run_stages(body, inputs, results);
  });
}

void Executor::run_into(const Binding& binding, ops::Tensors inputs, std::vector<Tensor>& results) {
  const std::vector<TensorType>& types = binding.plan->outputs;
  results.resize(types.size());
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (!results[i] || results[i].type() != types[i]) results[i] = uninitialized_tensor(types[i]);
  }
  run_steps(binding, inputs, results);
}

}  // namespace junco::runtime
