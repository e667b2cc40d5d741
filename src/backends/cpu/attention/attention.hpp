#pragma once

#include <span>
#include <vector>

#include "backends/cpu/attention/walk.hpp"
#include "backends/cpu/lowering.hpp"
#include "kernels/attention.hpp"

// A MatMul, a Softmax and a MatMul as one step, with the scales, masks and rearrangements around.

namespace junco::backends::cpu::attention {

/// One matrix for each head, within a value. Offsets and strides count elements.
struct Matrices {
  ir::ValueId value;
  std::int64_t first;
  Walk heads;
  std::int64_t row_stride;
  std::int64_t column_stride;

  std::int64_t offset_of(std::int64_t head) const { return first + offset_at(heads, head); }
};

struct Attention {
  Job job;  ///< of the second MatMul, with the output of the whole
  std::int64_t heads;
  /// With the extents, the scales and the kinds of the masks.
  kernels::AttentionArgs args;
  Matrices query;
  Matrices key;
  Matrices value;
  Matrices output;
  std::vector<Matrices> masks;
};

/// Nodes, and the attention that runs after them.
struct Stretch {
  std::vector<ir::Node> nodes;
  Attention attention;
};

struct Extraction {
  std::vector<Stretch> stretches;
  /// The nodes after the last attention. Unset if there is none.
  std::vector<ir::Node> rest;
};

/// Takes each float32 attention out of `nodes`, and with it the nodes that served nothing else.
Extraction extract(const ir::Graph& graph, std::span<const ir::Node> nodes, ir::Usage& usage);

void lower(const Attention& attention, Lowering& lowering);

}  // namespace junco::backends::cpu::attention
