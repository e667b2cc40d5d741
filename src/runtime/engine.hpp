#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/budget.hpp"
#include "core/fork.hpp"
#include "junco/model.hpp"
#include "plan/weight_store.hpp"
#include "runtime/binding.hpp"

namespace junco::runtime {

/// What a Model and its sessions share: the graph, the backends and the plans. Thread-safe.
class Engine {
 public:
  /// Rewrites the graph and, if its inputs' types alone select a plan, makes that plan.
  /// `subject` goes before errors in a run's arguments; a model has none.
  static std::shared_ptr<const Engine> for_graph(ir::Graph graph, const Options& options,
                                                 std::string subject = {},
                                                 plan::Graphs graphs = plan::Graphs::are_dropped);

  /// Likewise for each signature of a file, which their constants may be views of. They go on with
  /// the thread's Budget, and keep its account.
  static std::vector<std::shared_ptr<const Engine>> for_signatures(std::vector<ir::Graph> graphs,
                                                                   const Options& options,
                                                                   const Tensor& file);

  const std::string& subject() const { return subject_; }
  const Options& options() const { return options_; }
  std::size_t weight_bytes() const { return weight_bytes_; }
  const plan::Stage& stage() const { return stage_; }
  /// After the rewrites. Once a static model has its plan, it has no constants.
  const ir::Graph& graph() const { return stage_.graph; }
  const std::vector<Port>& inputs() const { return inputs_; }
  const std::vector<Port>& outputs() const { return outputs_; }

  MemoryAccount* account() const { return shared_->account.get(); }

  std::vector<std::string> warnings() const;
  /// Throws Unsupported in a child of `fork` if the model needs a device, whose driver stays
  /// behind.
  void check_process() const {
    if (shared_->device_process && shared_->device_process != fork_generation()) refuse_child();
  }

  /// Gives the binding the plan and the symbols for these inputs of a stage. If this throws, the
  /// binding serves no inputs, but can be updated again.
  Effort update(Binding& binding, const plan::Stage& stage, ops::Tensors inputs) const;

 private:
  /// What the signatures of a file share, so that they hold their common weights once.
  struct Shared {
    std::shared_ptr<MemoryAccount> account;
    plan::Graphs graphs = plan::Graphs::are_dropped;
    std::optional<int> device_process;  ///< its `fork_generation`, if it has a device or a plug-in

    std::mutex lowering;  // guards the next two while a new program is lowered
    std::vector<std::shared_ptr<backends::Backend>> backends;
    plan::WeightStore weights;

    std::mutex warning;
    std::vector<std::string> warnings;
  };

  /// Makes no plan.
  Engine(ir::Graph graph, const Options& options, std::string subject,
         std::shared_ptr<Shared> shared);
  [[noreturn]] static void refuse_child();
  void plan_if_static();
  void add_warning(const std::string& warning) const;
  /// Does that if the program of `base` accepts the inputs.
  std::optional<Effort> update_from(const std::shared_ptr<const plan::Plan>& base, Binding& binding,
                                    ops::Tensors inputs) const;
  void compile(Binding& binding, const plan::Stage& stage, ops::Tensors inputs) const;
  std::shared_ptr<const plan::Plan> first_plan(const plan::Stage& stage, ops::Tensors inputs,
                                               plan::Backends backends, ir::Generality generality,
                                               std::vector<std::int64_t>& symbols) const;

  std::string subject_;
  Options options_;
  plan::Stage stage_;
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
  std::size_t weight_bytes_;

  std::shared_ptr<Shared> shared_;
  mutable plan::PlanCache plans_;
};

}  // namespace junco::runtime
