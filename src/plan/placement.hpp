#pragma once

#include "plan/program.hpp"

namespace junco::plan {

/// Gives each node that does work to the first backend that takes it. The graph's types are those
/// for `symbols`, and `backends` ends with the fallbacks. Throws Unsupported if `strict` forbids
/// one.
void place_nodes(ir::Graph& graph, ir::SymbolValues symbols, Backends backends,
                 const Options& options);

/// The nodes that depend on data run between two stages on their reference, which `strict` may
/// forbid.
void check_boundary(const ir::Graph& graph, std::span<const ir::Node> nodes,
                    const Options& options);

}  // namespace junco::plan
