#pragma once

#include <optional>

#include "graph/symbolic/symbols.hpp"
#include "graph/view.hpp"

// Following elements through the nodes that only move them.

namespace junco::passes {

/// A tensor as elements of `buffer`. Unlike a view, it has not been cut into axes.
struct Elements {
  ir::ValueId buffer;
  ir::Dim offset;
  ir::Walk walk;
};

/// Those of the value's buffer if it is a strided view, and else its own.
Elements elements_of(const ir::Graph& graph, ir::ValueId id);

/// Whether `moved` may be able to follow the node.
bool only_moves(const ir::Graph& graph, const ir::Node& node);

/// The node's result, from the elements of its first operand. Neither is empty.
std::optional<Elements> moved(const Elements& operand, const ir::Graph& graph, const ir::Node& node,
                              ir::Symbols& symbols);

std::optional<ir::View> as_view(const Elements& elements, const ir::Dims& dims);

/// Adds a value that is that view, with the encoding of its buffer.
ir::ValueId add_view(ir::Graph& graph, const ir::Dims& dims, ir::View view,
                     const ir::Symbols& symbols);

}  // namespace junco::passes
