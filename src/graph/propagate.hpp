#pragma once

#include <vector>

#include "graph/ir.hpp"

namespace junco::ir {

/// Makes the node's results constants, if its operands are known well enough to compute them, and
/// the thread's Budget allows the work.
bool fold(Graph& graph, const Node& node);

/// What becomes of an extent that a value has, and that inference does not find. A reader may know
/// more than `infer`, such as the constant entries of a shape that is computed.
enum class OldExtents { forget, keep };

/// Infers every node again from its operands as they now are. A node with a `wanted` result that
/// can be computed before running is replaced by constants. Throws BadInput, naming the node.
void propagate(Graph& graph, const std::vector<bool>& wanted,
               OldExtents old_extents = OldExtents::forget);

/// For each value, whether its elements have a say in some shape.
std::vector<bool> find_shape_values(const Graph& graph);

}  // namespace junco::ir
