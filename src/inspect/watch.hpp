#pragma once

#include <map>

#include "inspect/oracle.hpp"
#include "runtime/binding.hpp"

namespace junco::inspect {

/// What all the runs of one verification share.
struct Trial {
  const Options& options;
  double tolerance;
  const Fault& fault;
};

/// A plan that is running.
struct Stage {
  Stage(const runtime::Binding& running, ops::Tensors inputs, double tolerance);

  const plan::Plan& plan;
  ir::Graph graph;  ///< unfused
  Oracle oracle;
  /// Several steps may each write a part of a value.
  std::map<ir::ValueId, std::size_t> last_writers;
};

/// Is given each value of a plan's graph, once the step with that index has finished it.
using Visitor =
    std::function<void(Stage&, std::size_t index, ir::ValueId id, const Tensor& result)>;

/// Runs the plan that a model of the graph would. It finds no difference by itself.
Verification watch(const ir::Graph& graph, ops::Tensors inputs, const Trial& trial,
                   const Visitor& visit = {});

}  // namespace junco::inspect
