#pragma once

#include <cstddef>
#include <vector>

#include "graph/ir.hpp"

namespace junco::ir {

/// Where a value's bytes are: within those of its owner, which is no view.
struct Home {
  ValueId owner;
  std::size_t offset = 0;
};

/// For each value.
std::vector<Home> find_homes(const Graph& graph);

/// How a graph's values are used, by their ids. It is found once, so that lowering a few of the
/// nodes needs no walk over all of them.
struct Usage {
  explicit Usage(const Graph& graph);

  std::vector<int> counts;
  std::vector<Home> homes;
  std::vector<const Node*> viewers;  ///< a view that reads it, or null
  std::vector<const Node*> views;    ///< the view that it is the result of, or null
};

}  // namespace junco::ir
