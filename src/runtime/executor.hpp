#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/engine.hpp"
#include "runtime/workspace.hpp"

namespace junco::runtime {

/// Takes one thread's runs of a model through its stages.
class Executor {
 public:
  explicit Executor(std::shared_ptr<const Engine> engine) : engine_(std::move(engine)) {}

  std::vector<Tensor> run(ops::Tensors inputs);
  void run(ops::Tensors inputs, ops::Tensors outputs);

  std::size_t arena_bytes() const { return workspace_.arena_bytes(); }

 private:
  struct Stage {
    std::string key;
    std::shared_ptr<const Plan> plan;
  };

  /// Runs all stages but the last, and returns that one's plan. `inputs` then names its inputs,
  /// which `held` keeps alive.
  const Plan& run_to_last_stage(ops::Tensors& inputs, std::vector<Tensor>& held);
  const Plan& plan_for(std::size_t stage, const Program& program, ops::Tensors inputs);
  std::vector<Tensor> run_allocating(const Plan& plan, ops::Tensors inputs);

  std::shared_ptr<const Engine> engine_;
  std::vector<Stage> stages_;  // the plans of the previous run, which need no lock to find
  std::string key_;
  Workspace workspace_;
};

}  // namespace junco::runtime
