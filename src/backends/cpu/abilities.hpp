#pragma once

#include "graph/ir.hpp"
#include "passes/fuse/abilities.hpp"

namespace junco::backends::cpu {

/// The cpu backend's `takes`.
bool is_able(passes::Fusion fusion, const ir::Graph& graph, const ir::Node& node);

/// Whether a node can still do what was fused into it, now that it has other shapes.
bool keeps_its_fusions(const ir::Graph& graph, const ir::Node& node);

}  // namespace junco::backends::cpu
