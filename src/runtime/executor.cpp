#include "runtime/executor.hpp"

#include <unordered_map>

#include "core/check.hpp"
#include "core/tensor.hpp"
#include "kernels/simd/control.hpp"
#include "ops/dispatch.hpp"
#include "runtime/arguments.hpp"

namespace junco::runtime {
namespace {

/// Runs the nodes between two stages on the first one's results, and returns the second's inputs.
std::vector<Tensor> cross_boundary(const Continuation& next, ops::Tensors results) {
  std::unordered_map<ir::ValueId, Tensor> known;
  const auto remember = [&](const std::vector<ir::ValueId>& ids, ops::Tensors tensors) {
    for (std::size_t i = 0; i < ids.size(); ++i) known[ids[i]] = tensors[i];
  };
  const auto recall = [&](ir::ValueId id) {
    const Tensor* constant = next.rest.graph.constant(id);
    return constant != nullptr ? *constant : known[id];
  };

  remember(next.results, results);
  for (const ir::Node& node : next.boundary) {
    std::vector<Tensor> operands;
    operands.reserve(node.inputs.size());
    for (const ir::ValueId id : node.inputs) operands.push_back(recall(id));
    remember(node.outputs, with_context([&] { return ir::describe(node); },
                                        [&] { return ops::evaluate(node.op, operands); }));
  }
  std::vector<Tensor> inputs;
  inputs.reserve(next.rest.graph.inputs.size());
  for (const ir::Port& input : next.rest.graph.inputs) inputs.push_back(recall(input.value));
  return inputs;
}

template <class Checks>
void check_arguments(const Engine& engine, const Checks& checks) {
  if (engine.subject().empty()) return checks();
  with_context([&] { return engine.subject(); }, checks);
}

}  // namespace

std::vector<Tensor> Executor::run(ops::Tensors inputs) {
  check_arguments(*engine_, [&] { check_inputs(engine_->inputs(), inputs); });
  const kernels::FloatModeGuard float_mode;
  std::vector<Tensor> held;
  const Plan& plan = run_to_last_stage(inputs, held);
  return run_allocating(plan, inputs);
}

void Executor::run(ops::Tensors inputs, ops::Tensors outputs) {
  check_arguments(*engine_, [&] {
    check_inputs(engine_->inputs(), inputs);
    check_outputs(engine_->outputs(), outputs, inputs);
  });
  const kernels::FloatModeGuard float_mode;
  std::vector<Tensor> held;
  const Plan& plan = run_to_last_stage(inputs, held);
  check_arguments(*engine_,
                  [&] { check_output_shapes(engine_->outputs(), outputs, plan.outputs); });
  workspace_.run(plan.schedule, inputs, outputs);
}

const Plan& Executor::run_to_last_stage(ops::Tensors& inputs, std::vector<Tensor>& held) {
  const Plan* plan = &plan_for(0, engine_->program(), inputs);
  for (std::size_t stage = 1; plan->continuation; ++stage) {
    held = cross_boundary(*plan->continuation, run_allocating(*plan, inputs));
    inputs = held;
    plan = &plan_for(stage, plan->continuation->rest, inputs);
  }
  return *plan;
}

const Plan& Executor::plan_for(std::size_t stage, const Program& program, ops::Tensors inputs) {
  if (stage == stages_.size()) stages_.emplace_back();
  if (!is_plan_key(program, inputs, stages_[stage].key)) {
    write_plan_key(program, inputs, key_);
    stages_[stage].plan = engine_->plan_for(program, inputs, key_);
    stages_[stage].key = key_;
  }
  return *stages_[stage].plan;
}

std::vector<Tensor> Executor::run_allocating(const Plan& plan, ops::Tensors inputs) {
  std::vector<Tensor> outputs;
  outputs.reserve(plan.outputs.size());
  for (const TensorType& type : plan.outputs) outputs.push_back(uninitialized_tensor(type));
  workspace_.run(plan.schedule, inputs, outputs);
  return outputs;
}

}  // namespace junco::runtime
