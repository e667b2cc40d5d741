#pragma once

#include <span>
#include <vector>

#include "backends/fusion.hpp"
#include "graph/views.hpp"

namespace junco::backends::cpu {

/// Where some channels lie in a value that has more.
struct ChannelSlice {
  ir::ValueId whole = ir::no_value;
  std::int64_t first = 0;
};

/// What becomes one step, unless its operator needs more.
struct Job : Fused {
  /// Elementwise nodes that come after the epilogue; see Tail. Where `node` is elementwise too, it
  /// is the last of them, and they are the whole job.
  std::vector<ir::Node> tail = {};
  ir::ValueId tail_input = ir::no_value;  ///< what the tail knows the epilogue's result as
  /// Other nodes that share the step: the slices that a Concat reads through, or the Reduce that
  /// finds the other extreme.
  std::vector<const ir::Node*> companions = {};
  // Set by `avoid_moves`, for the first operand and the output, which are then never stored.
  ChannelSlice input_slice = {};
  ChannelSlice output_slice = {};
  /// Of a Concat: those that their producers write into its output.
  std::vector<ir::ValueId> placed_operands = {};
};

/// Groups consecutive nodes into jobs, in an order in which they can run.
std::vector<Job> fuse(const ir::Graph& graph, std::span<const ir::Node> nodes,
                      const ir::Usage& usage);

}  // namespace junco::backends::cpu
