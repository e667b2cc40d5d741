#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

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
  Engine(ir::Graph graph, const Options& options, std::string subject = {},
         Graphs graphs = Graphs::are_dropped);

  /// Likewise for each signature of a file, which their constants may be views of.
  static std::vector<std::shared_ptr<const Engine>> for_signatures(std::vector<ir::Graph> graphs,
                                                                   const Options& options,
                                                                   const Tensor& file);

  const std::string& subject() const { return subject_; }
  const Options& options() const { return options_; }
  const Program& program() const { return program_; }
  const std::vector<Port>& inputs() const { return inputs_; }
  const std::vector<Port>& outputs() const { return outputs_; }

  std::vector<std::string> warnings() const;

  /// The plan for these inputs, whose key `write_plan_key` wrote.
  std::shared_ptr<const Plan> plan_for(const Program& program, ops::Tensors inputs,
                                       const std::string& key) const;

 private:
  /// What the signatures of a file share, so that they hold their common weights once.
  struct Shared {
    std::mutex planning;  // guards the rest; held while the plan caches stay open to others
    std::vector<std::shared_ptr<backends::Backend>> backends;
    std::vector<std::string> warnings;
    WeightStore weights;
    Graphs graphs = Graphs::are_dropped;
  };

  /// Makes no plan.
  Engine(ir::Graph graph, const Options& options, std::string subject,
         std::shared_ptr<Shared> shared);
  void plan_if_static();
  std::shared_ptr<const Plan> find_plan(const std::string& key) const;

  std::string subject_;
  Options options_;
  Program program_;
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;

  std::shared_ptr<Shared> shared_;
  mutable std::mutex caching_;
  mutable PlanCache plans_;
};

/// The index of the engine for a signature. Throws BadInput if there is none.
std::size_t find_signature(std::span<const std::shared_ptr<const Engine>> engines,
                           std::string_view name);

}  // namespace junco::runtime
