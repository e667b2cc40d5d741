#pragma once

#include <memory>
#include <string>
#include <vector>

#include "arm_compute/src/graph/fragment.hpp"

namespace arm_compute::graph {

/// An output of which each run fills only some rows. It writes their number to `count`.
struct PartlyFilled {
  ITensor* tensor;
  std::unique_ptr<arm_compute::Tensor> count;
};

/// A whole graph in Junco's terms. The bindings are to its tensors' handles.
struct Lowered {
  junco::Graph graph;
  std::vector<detail::Binding> inputs;
  std::vector<detail::Binding> outputs;
  std::vector<PartlyFilled> partly_filled;
  /// As `Options::precision`: what the graph's types and hints allow.
  std::string precision = "f32";
};

/// Calls the constants' accessors, and gives memory to the inputs and to what is output or printed.
/// The nodes must be valid.
Lowered lower(Graph& graph);

}  // namespace arm_compute::graph
