#pragma once

#include <optional>
#include <vector>

#include "graph/ir.hpp"

namespace junco::passes {

/// Nodes that only pick or reorder along the last axis.
struct ChannelMove {
  std::vector<ir::ValueId> inputs;
  /// For each channel of the result, its place among those of the inputs, joined in their order.
  Ints channels;
  /// For a shuffle, the Reshape and the Transpose before the node, which nothing else reads.
  std::vector<int> inner_nodes = {};
};

inline std::int64_t channels_of(const Shape& shape) { return shape[shape.rank() - 1]; }

/// For each node, the Concat, slice or channel shuffle that ends in it. Shapes must be static.
std::vector<std::optional<ChannelMove>> find_channel_moves(const ir::Graph& graph);

}  // namespace junco::passes
