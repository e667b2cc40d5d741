#include "plan/arena.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <map>
#include <numeric>
#include <queue>
#include <utility>

#include "core/buffer.hpp"
#include "core/check.hpp"

namespace junco::plan {
namespace {

// The search ends within 1/20 of the least possible size, or when it has taken a few milliseconds.
constexpr std::size_t tolerated_fraction = 20;
constexpr std::size_t most_rounds = 256;
constexpr std::size_t most_comparisons = 4'000'000;
/// Placing a block costs a look at each one before it, so the smaller ones past these are swept.
constexpr std::size_t most_placed = 4096;

struct PlacedBlock {
  std::size_t offset;
  Block block;
};

/// `placed` is sorted by offset.
std::size_t find_gap(const std::vector<PlacedBlock>& placed, const Block& block) {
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

/// Places the blocks in that order, each in the tightest gap among those alive with it.
ArenaLayout place(std::span<const Block> blocks, const std::vector<std::size_t>& order) {
  ArenaLayout layout{std::vector<std::size_t>(blocks.size())};
  std::vector<PlacedBlock> placed;
  placed.reserve(order.size());
  for (const std::size_t index : order) {
    Block block = blocks[index];
    block.bytes = aligned_size(block.bytes);
    const std::size_t offset = find_gap(placed, block);
    placed.insert(std::ranges::upper_bound(placed, offset, {}, &PlacedBlock::offset),
                  {offset, block});
    layout.offsets[index] = offset;
    layout.bytes = std::max(layout.bytes, offset + block.bytes);
  }
  return layout;
}

/// Adds blocks above the layout in order of time, each in a place that one of its class of sizes
/// has left. A class spans an eighth of a power of two.
void sweep(std::span<const Block> blocks, std::vector<std::size_t> order, ArenaLayout& layout) {
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return blocks[i].first; });
  using Place = std::pair<int, std::size_t>;  // its last step, and its offset
  std::map<std::size_t, std::priority_queue<Place, std::vector<Place>, std::greater<>>> classes;
  for (const std::size_t index : order) {
    const std::size_t unit = std::max(buffer_alignment, std::bit_floor(blocks[index].bytes) / 8);
    const std::size_t bytes = (blocks[index].bytes + unit - 1) / unit * unit;
    auto& places = classes[bytes];
    if (!places.empty() && places.top().first < blocks[index].first) {
      layout.offsets[index] = places.top().second;
      places.pop();
    } else {
      layout.offsets[index] = std::exchange(layout.bytes, layout.bytes + bytes);
    }
    places.emplace(blocks[index].last, layout.offsets[index]);
  }
}

ArenaLayout best_layout(std::span<const Block> blocks, std::vector<std::size_t> order,
                        std::size_t live_bytes) {
  ArenaLayout best = place(blocks, order);
  ArenaLayout last = best;
  const std::size_t rounds =
      std::min(most_rounds, most_comparisons / (order.size() * order.size() + 1));
  for (std::size_t round = 0; round < rounds; ++round) {
    if (best.bytes <= live_bytes + live_bytes / tolerated_fraction) break;
    const auto highest = std::ranges::max_element(
        order, {}, [&](std::size_t i) { return last.offsets[i] + blocks[i].bytes; });
    // By a distance that varies, since one rule alone soon goes round in a circle.
    const auto ahead = order.begin() + (highest - order.begin()) * static_cast<int>(round % 3) / 3;
    std::rotate(ahead, highest, highest + 1);
    last = place(blocks, order);
    if (last.bytes < best.bytes) best = last;
  }
  return best;
}

}  // namespace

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

ArenaLayout lay_out_arena(std::span<const Block> blocks) {
  std::vector<std::size_t> order;
  double total = 0;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (blocks[i].bytes == 0) continue;
    order.push_back(i);
    total += static_cast<double>(blocks[i].bytes);
  }
  check<Unsupported>(total < 0x1p62, "the tensors add up to more than any machine's memory");
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return blocks[i].bytes; });

  const auto rest =
      order.begin() + static_cast<std::ptrdiff_t>(std::min(order.size(), most_placed));
  const std::size_t live_bytes = most_alive(blocks);
  ArenaLayout layout = best_layout(blocks, {order.begin(), rest}, live_bytes);
  sweep(blocks, {rest, order.end()}, layout);
  return layout;
}

std::vector<Stacking> find_stackings(std::span<const Block> blocks, const ArenaLayout& layout) {
  std::vector<std::uint32_t> by_first;
  for (std::uint32_t i = 0; i < blocks.size(); ++i) {
    if (blocks[i].bytes > 0) by_first.push_back(i);
  }
  std::vector<std::uint32_t> by_last = by_first;
  std::ranges::sort(by_first, {}, [&](std::uint32_t i) { return blocks[i].first; });
  std::ranges::sort(by_last, {}, [&](std::uint32_t i) { return blocks[i].last; });

  // When a block goes, its neighbours stay in order through their stackings with it.
  std::vector<Stacking> stackings;
  std::map<std::size_t, std::uint32_t> alive;  // by offset
  auto ending = by_last.begin();
  for (const std::uint32_t block : by_first) {
    for (; blocks[*ending].last < blocks[block].first; ++ending)
      alive.erase(layout.offsets[*ending]);
    const auto own = alive.emplace(layout.offsets[block], block).first;
    if (own != alive.begin()) stackings.push_back({std::prev(own)->second, block});
    if (std::next(own) != alive.end()) stackings.push_back({block, std::next(own)->second});
  }
  std::ranges::sort(stackings, {},
                    [&](const Stacking& pair) { return layout.offsets[pair.above]; });
  return stackings;
}

std::size_t stack_blocks(std::span<const Stacking> stackings, std::span<const std::size_t> sizes,
                         std::span<std::size_t> offsets) {
  std::ranges::fill(offsets, 0);
  for (const auto& [below, above] : stackings) {
    offsets[above] = std::max(offsets[above], offsets[below] + sizes[below]);
  }
  std::size_t end = 0;
  for (std::size_t i = 0; i < sizes.size(); ++i) end = std::max(end, offsets[i] + sizes[i]);
  return end;
}

}  // namespace junco::plan
