#pragma once

#include <map>

#include "formats/emitter.hpp"

// Takes the newest nodes out of a graph that is being read, to put them back later or to make them
// a branch of an If.

namespace junco::formats {

/// How far a graph had grown at some time.
struct Checkpoint {
  explicit Checkpoint(const ir::Graph& graph)
      : nodes(std::ssize(graph.nodes)), values(std::ssize(graph.values)) {}

  /// Removes all that was added since.
  void restore(ir::Graph& graph) const;

  std::ptrdiff_t nodes;
  std::ptrdiff_t values;
};

using ValueMap = std::map<ir::ValueId, ir::ValueId>;

struct Fragment {
  /// It has no ports.
  ir::Graph graph;
  /// The older values that it reads, from their ids outside to those in `graph`.
  ValueMap imports;
  /// Some may be `ir::no_value`.
  Results results;
};

/// Moves what was added since `start` out of the graph.
Fragment cut(ir::Graph& graph, const Checkpoint& start, const Results& results);

/// Appends the fragment to the graph that it was cut from, and returns its results. Where it read a
/// key of `replacements`, it now reads that key's value.
Results paste(ir::Graph& graph, const Fragment& fragment, const ValueMap& replacements = {});

/// Adds an If of two fragments of the emitter's graph, which must leave out the same results.
Results add_branches(const Emitter& op, ir::ValueId condition, Fragment yes, Fragment no);

}  // namespace junco::formats
