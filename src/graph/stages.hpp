#pragma once

#include <vector>

#include "graph/ir.hpp"

// A *stage* is as much of a graph as can be compiled before any of it runs. It ends at a node whose
// result's shape depends on data, such as NonZero, and at a shape that is computed from data.

namespace junco::ir {

/// What is left of a graph after its first stage. Its ids are *slots* in a table of tensors.
struct Remainder {
  /// Nodes that are compiled when a run reaches them.
  struct Part {
    Graph graph;
    std::vector<ValueId> operands;
    std::vector<ValueId> results;  ///< none for the last, whose outputs are the whole graph's
  };

  /// The constants are filled in. The first slots take the stage's inputs, and then its outputs.
  std::vector<Tensor> slots;
  /// The nodes that depend on data and whose operands are ready. They run first.
  std::vector<Node> boundary;
  std::vector<Part> parts;
};

/// Makes a remainder of the nodes that `trace` took out, and gives the graph the outputs that they
/// need. `depth` counts the stages before this one. A remainder has one part, until there have
/// been so many stages that copying all the rest for each would take quadratic time.
Remainder split_off(Graph& graph, std::vector<Node> waiting, int depth);

}  // namespace junco::ir
