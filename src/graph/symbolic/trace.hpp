#pragma once

#include <vector>

#include "graph/symbolic/inputs.hpp"

namespace junco::ir {

/// Which nodes on constants are computed while compiling.
enum class Folding { all, shapes_only };

/// Works out every value's dimensions from those of the inputs, and inlines each If whose condition
/// follows from them. Shape arithmetic leaves the graph: its results become constants, or values
/// that binding works out. Throws BadInput, naming the node and the inputs that it depends on.
///
/// Returns the nodes that it takes out because they must wait for data; see stages.hpp.
std::vector<Node> trace(Graph& graph, const Inputs& inputs, Symbols& symbols, Folding folding);

/// For after a rewrite of a traced graph: works out the dimensions of the values that it added.
void trace_new_values(Graph& graph, Symbols& symbols);

}  // namespace junco::ir
