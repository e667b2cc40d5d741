#pragma once

#include <unordered_map>
#include <vector>

#include "graph/editor.hpp"

namespace junco::passes {

/// Nodes that only pick or reorder along the last axis.
struct ChannelMove {
  std::vector<ir::ValueId> inputs;
  /// For each channel of the result, its place among those of the inputs, joined in their order.
  Ints channels;
  /// For a shuffle, the results of the Reshape and the Transpose before the node, which nothing
  /// else reads.
  std::vector<ir::ValueId> inner_values = {};
};

inline std::int64_t channels_of(const Shape& shape) { return shape[shape.rank() - 1]; }

/// By their results.
using ChannelMoves = std::unordered_map<ir::ValueId, ChannelMove>;

/// The graph's Concats, slices and channel shuffles, where their shapes are static.
ChannelMoves find_channel_moves(const ir::Editor& editor);

}  // namespace junco::passes
