#pragma once

#include <string_view>
#include <vector>

#include "backends/backend.hpp"
#include "backends/cpu/job.hpp"
#include "backends/cpu/split.hpp"
#include "backends/cpu/weight_cache.hpp"
#include "backends/site.hpp"
#include "kernels/table.hpp"

// How the cpu backend takes on an operator: a file in ops/ specializes `supports` and `lower` for
// its struct, which backend.cpp lists.

namespace junco::backends::cpu {

/// Collects the steps of one job.
class Lowering {
 public:
  Lowering(ir::Graph& graph, Job job, const Settings& settings, WeightCache& weights,
           std::vector<Step>& steps)
      : graph_(graph),
        job_(std::move(job)),
        settings_(settings),
        weights_(weights),
        steps_(steps) {}

  Site site() const { return {graph_, *job_.node}; }
  const Job& job() const { return job_; }
  int threads() const { return settings_.threads; }
  DType precision() const { return settings_.precision; }
  WeightCache& weights() { return weights_; }

  /// For a node that stands in for the job's, and is not among the graph's nodes.
  Lowering for_job(Job job) { return {graph_, std::move(job), settings_, weights_, steps_}; }
  ir::Graph& graph() { return graph_; }

  template <class Args>
  kernels::Kernel<Args> find(std::string_view variant, DType dtype,
                             std::int64_t max_lanes = INT64_MAX) const {
    return kernels::find_kernel<Args>(settings_.isa, variant, dtype, max_lanes);
  }

  // Values of the job's own. Adding one invalidates references to types and constants.
  ir::ValueId add_temporary(TensorType type) { return graph_.add_value(std::move(type)); }
  ir::ValueId add_constant(Tensor tensor) { return graph_.add_constant(std::move(tensor)); }

  /// Adds a step with the split's tasks, and names it after the kernels that are not null. With no
  /// outputs of its own, it writes the job's.
  void emit(Step step, const Split& split, List<const kernels::Entry*> kernels);

 private:
  ir::Graph& graph_;
  Job job_;
  const Settings& settings_;
  WeightCache& weights_;
  std::vector<Step>& steps_;
};

/// Asked only of nodes whose shapes are static and whose result has elements.
template <class T>
bool supports(const T& op, const Site& site);

/// The job's activation is identity or a clamp, and replaces the operator's own.
template <class T>
void lower(const T& op, Lowering& lowering);

}  // namespace junco::backends::cpu
