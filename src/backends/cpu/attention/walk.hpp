#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "graph/ir.hpp"

// Where the elements of a rearranged tensor lie in the one that it came from.

namespace junco::backends::cpu::attention {

struct Leg {
  std::int64_t extent;
  std::int64_t stride;  ///< in elements
};

/// Nested loops, the outermost first, that visit elements in row-major order. A walk has no shape,
/// so a Reshape leaves it as it is.
using Walk = std::vector<Leg>;

/// The walk of each axis of `shape`. Empty if an axis would end in the middle of a leg.
std::optional<std::vector<Walk>> cut(const Walk& walk, const Shape& shape);

/// The walk over `shape`, repeated to fill `wider`.
std::optional<Walk> broadcast(const Walk& walk, const Shape& shape, const Shape& wider);

/// For a walk that visits each element of a dense tensor once: the step at which it does so.
Walk inverse(const Walk& walk);

std::int64_t offset_at(const Walk& walk, std::int64_t step);

/// A tensor as elements of `source`.
struct View {
  ir::ValueId source;
  std::int64_t first;
  Walk walk;
};

View whole(const ir::Graph& graph, ir::ValueId id);

/// Whether the node's result is the bytes of its operand, in the same encoding.
bool only_reshapes(const ir::Graph& graph, const ir::Node& node);

/// Whether `moved` may be able to follow the node.
bool only_moves(const ir::Graph& graph, const ir::Node& node);

/// The node's result, from a view of its first operand.
std::optional<View> moved(View view, const ir::Graph& graph, const ir::Node& node);

}  // namespace junco::backends::cpu::attention
