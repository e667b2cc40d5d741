#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "junco/model.hpp"
#include "runtime/plan.hpp"
#include "runtime/plan_cache.hpp"

namespace junco::runtime {

/// What a Model and its sessions share: the graph, the backends and the plans. Thread-safe.
class Engine {
 public:
  /// Rewrites the graph and, if its inputs' types alone select a plan, makes that plan.
  /// `subject` goes before errors in a run's arguments; a model has none.
  Engine(ir::Graph graph, const Options& options, std::string subject = {});

  const std::string& subject() const { return subject_; }
  const Options& options() const { return options_; }
  const Program& program() const { return program_; }
  const std::vector<Port>& inputs() const { return inputs_; }
  const std::vector<Port>& outputs() const { return outputs_; }

  /// The plan for these inputs, whose key `write_plan_key` wrote.
  std::shared_ptr<const Plan> plan_for(const Program& program, ops::Tensors inputs,
                                       const std::string& key) const;

 private:
  void plan_if_static() const;
  std::shared_ptr<const Plan> find_plan(const std::string& key) const;

  std::string subject_;
  Options options_;
  Program program_;
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;

  mutable std::mutex planning_;  // guards the backends; held while the cache stays open to others
  std::vector<std::unique_ptr<backends::Backend>> backends_;
  mutable std::mutex caching_;
  mutable PlanCache plans_;
};

/// The index of the engine for a signature. Throws BadInput if there is none.
std::size_t find_signature(std::span<const std::shared_ptr<const Engine>> engines,
                           std::string_view name);

}  // namespace junco::runtime
