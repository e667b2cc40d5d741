#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/budget.hpp"
#include "core/fork.hpp"
#include "junco/model.hpp"
#include "runtime/plan.hpp"
#include "runtime/plan_cache.hpp"
#include "runtime/weight_store.hpp"

namespace junco::runtime {

/// What a Model and its sessions share: the graph, the backends and the plans. Thread-safe.
class Engine {
 public:
  /// Rewrites the graph and, if its inputs' types alone select a plan, makes that plan.
  /// `subject` goes before errors in a run's arguments; a model has none.
  static std::shared_ptr<const Engine> for_graph(ir::Graph graph, const Options& options,
                                                 std::string subject = {},
                                                 Graphs graphs = Graphs::are_dropped);

  /// Likewise for each signature of a file, which their constants may be views of. They go on with
  /// the thread's Budget, and keep its account.
  static std::vector<std::shared_ptr<const Engine>> for_signatures(std::vector<ir::Graph> graphs,
                                                                   const Options& options,
                                                                   const Tensor& file);

  const std::string& subject() const { return subject_; }
  const Options& options() const { return options_; }
  std::size_t weight_bytes() const { return weight_bytes_; }
  const Program& program() const { return program_; }
  const std::vector<Port>& inputs() const { return inputs_; }
  const std::vector<Port>& outputs() const { return outputs_; }

  MemoryAccount* account() const { return shared_->account.get(); }

  std::vector<std::string> warnings() const;
  /// Throws Unsupported in a child of `fork` if the model needs a device, whose driver stays
  /// behind.
  void check_process() const {
    if (shared_->device_process && shared_->device_process != fork_generation()) refuse_child();
  }

  /// The plan for these inputs, whose key `write_plan_key` wrote.
  std::shared_ptr<const Plan> plan_for(const Program& program, ops::Tensors inputs,
                                       const std::string& key) const;

 private:
  /// What the signatures of a file share, so that they hold their common weights once.
  struct Shared {
    std::shared_ptr<MemoryAccount> account;
    Graphs graphs = Graphs::are_dropped;
    std::optional<int> device_process;  ///< its `fork_generation`, if a backend has a device

    std::mutex lowering;  // guards the next two; held while the plan caches stay open to others
    std::vector<std::shared_ptr<backends::Backend>> backends;
    WeightStore weights;

    std::mutex warning;
    std::vector<std::string> warnings;
  };

  /// Makes no plan.
  Engine(ir::Graph graph, const Options& options, std::string subject,
         std::shared_ptr<Shared> shared);
  [[noreturn]] static void refuse_child();
  void plan_if_static();
  void add_warning(const std::string& warning) const;
  std::shared_ptr<const Plan> find_plan(const std::string& key) const;

  std::string subject_;
  Options options_;
  Program program_;
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
  std::size_t weight_bytes_;

  std::shared_ptr<Shared> shared_;
  mutable std::mutex caching_;
  mutable PlanCache plans_;
};

}  // namespace junco::runtime
