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

}  // namespace junco::ir
