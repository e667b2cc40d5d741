#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "core/poison.hpp"

namespace junco::plan {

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
};

/// Places the blocks, largest first, each in the tightest gap among those alive with it. While that
/// wastes much, it tries again with the highest block earlier in the order.
ArenaLayout lay_out_arena(std::span<const Block> blocks);

/// Two blocks that are alive together, and that lie next to each other while they are.
struct Stacking {
  std::uint32_t below;
  std::uint32_t above;
};

/// What is needed of a layout to make it again for other sizes, from the bottom up.
std::vector<Stacking> find_stackings(std::span<const Block> blocks, const ArenaLayout& layout);

/// Puts each block of these aligned sizes as low as those below it allow. Returns the arena's size.
std::size_t stack_blocks(std::span<const Stacking> stackings, std::span<const std::size_t> sizes,
                         std::span<std::size_t> offsets);

/// The most that the blocks of one step add up to.
std::size_t most_alive(std::span<const Block> blocks);

}  // namespace junco::plan
