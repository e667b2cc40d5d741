#include "runtime/arena.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/buffer.hpp"

namespace junco::runtime {
namespace {

// The search ends within 1/20 of the least possible size, or when it has taken a few milliseconds.
constexpr std::size_t tolerated_fraction = 20;
constexpr std::size_t most_rounds = 256;
constexpr std::size_t most_comparisons = 4'000'000;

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

/// Places the blocks in that order, each in the tightest gap among those alive with it.
ArenaLayout place(std::span<const Block> blocks, const std::vector<std::size_t>& order) {
  ArenaLayout layout{std::vector<std::size_t>(blocks.size())};
  std::vector<Placed> placed;
  placed.reserve(order.size());
  for (const std::size_t index : order) {
    Block block = blocks[index];
    block.bytes = aligned_size(block.bytes);
    const std::size_t offset = find_gap(placed, block);
    placed.insert(std::ranges::upper_bound(placed, offset, {}, &Placed::offset), {offset, block});
    layout.offsets[index] = offset;
    layout.bytes = std::max(layout.bytes, offset + block.bytes);
  }
  return layout;
}

}  // namespace

ArenaLayout lay_out_arena(std::span<const Block> blocks) {
  std::vector<std::size_t> order(blocks.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t i) { return blocks[i].bytes == 0; });
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return blocks[i].bytes; });

  const std::size_t live_bytes = most_alive(blocks);
  ArenaLayout best = place(blocks, order);
  ArenaLayout last = best;
  const std::size_t rounds =
      std::min(most_rounds, most_comparisons / (order.size() * order.size() + 1));
  for (std::size_t round = 0; round < rounds; ++round) {
    if (best.bytes - live_bytes <= live_bytes / tolerated_fraction) break;
    const auto highest = std::ranges::max_element(
        order, {}, [&](std::size_t i) { return last.offsets[i] + blocks[i].bytes; });
    // By a distance that varies, since one rule alone soon goes round in a circle.
    const auto ahead = order.begin() + (highest - order.begin()) * static_cast<int>(round % 3) / 3;
    std::rotate(ahead, highest, highest + 1);
    last = place(blocks, order);
    if (last.bytes < best.bytes) best = last;
  }
  best.live_bytes = live_bytes;
  return best;
}

}  // namespace junco::runtime
