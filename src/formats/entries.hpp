#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "graph/ir.hpp"

// Exported models build a shape from constants and the extents of other tensors. Following each
// entry to its source keeps extents known when loading, though the list as a whole is not.

namespace junco::formats {

/// What is known of one element of a short integer tensor.
struct Entry {
  std::optional<std::int64_t> number = {};
  /// Without a number: the tensor whose open extent along `axis` it is, if that is known.
  ir::ValueId extent_of = ir::no_value;
  int axis = 0;

  bool operator==(const Entry&) const = default;
};

Entry entry_for_extent(const ir::Graph& graph, ir::ValueId tensor, int axis);

/// In row-major order. Empty unless the value is a few plain integers, of a static shape.
std::optional<std::vector<Entry>> entries_of(const ir::Graph& graph, ir::ValueId value);

/// If the graph's last node is a Reshape or a Broadcast to a computed shape, takes the known
/// entries of that into its result's type, and returns true.
bool take_known_extents(ir::Graph& graph);

/// Does that, or else replaces the last node with a constant if its result's entries are all known.
void use_known_entries(ir::Graph& graph);

}  // namespace junco::formats
