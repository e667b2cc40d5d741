#include "runtime/arena.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/buffer.hpp"

namespace junco::runtime {
namespace {

struct Placed {
  std::size_t offset;
  Block block;
};

/// `placed` is sorted by offset.
std::size_t find_gap(const std::vector<Placed>& placed, const Block& block) {
  std::size_t free_from = 0;
  std::size_t best_offset = 0;
  constexpr std::size_t no_gap = std::numeric_limits<std::size_t>::max();
  std::size_t best_gap = no_gap;
  for (const auto& [offset, other] : placed) {
    if (other.last < block.first || other.first > block.last) continue;
    if (offset >= free_from + block.bytes && offset - free_from < best_gap) {
      best_gap = offset - free_from;
      best_offset = free_from;
    }
    free_from = std::max(free_from, offset + other.bytes);
  }
  return best_gap == no_gap ? free_from : best_offset;
}

std::size_t most_alive(std::span<const Block> blocks) {
  int steps = 0;
  for (const Block& block : blocks) steps = std::max(steps, block.last + 1);
  std::vector<std::size_t> changes(steps + 1);  // they wrap, and their sums do not
  for (const Block& block : blocks) {
    changes[block.first] += aligned_size(block.bytes);
    changes[block.last + 1] -= aligned_size(block.bytes);
  }
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return std::ranges::max(changes);
}

}  // namespace

ArenaLayout lay_out_arena(std::span<const Block> blocks) {
  std::vector<std::size_t> order(blocks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return blocks[i].bytes; });

  ArenaLayout layout{std::vector<std::size_t>(blocks.size()), 0, most_alive(blocks)};
  std::vector<Placed> placed;
  for (const std::size_t index : order) {
    Block block = blocks[index];
    if (block.bytes == 0) break;
    block.bytes = aligned_size(block.bytes);
    const std::size_t offset = find_gap(placed, block);
    placed.insert(std::ranges::upper_bound(placed, offset, {}, &Placed::offset), {offset, block});
    layout.offsets[index] = offset;
    layout.bytes = std::max(layout.bytes, offset + block.bytes);
  }
  return layout;
}

}  // namespace junco::runtime
