#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "core/poison.hpp"

namespace junco::runtime {

/// After each block on the host, so that an overrun meets poison and not a neighbour.
constexpr std::size_t guard_bytes = poisons_memory ? buffer_alignment : 0;

/// Memory that is needed from step `first` to step `last`, both included.
struct Block {
  std::size_t bytes;
  int first;
  int last;
};

struct ArenaLayout {
  std::vector<std::size_t> offsets;  ///< aligned; one for each block
  std::size_t bytes = 0;
  std::size_t live_bytes = 0;  ///< the most that the blocks of one step add up to
};

/// Places the blocks, largest first, each in the tightest gap among those alive with it. While that
/// wastes much, it tries again with the highest block earlier in the order.
ArenaLayout lay_out_arena(std::span<const Block> blocks);

}  // namespace junco::runtime
