#pragma once

#include <vector>

#include "graph/ir.hpp"

namespace junco::passes {

/// The indices that a slice takes along one axis.
struct Taken {
  std::int64_t start;
  std::int64_t step;
  std::int64_t count;
};

/// Empty unless the node is a slice that keeps its axes, with known bounds, static shapes and a
/// result that has elements.
std::vector<Taken> taken_by(const ir::Graph& graph, const ir::Node& node);

}  // namespace junco::passes
