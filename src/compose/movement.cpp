#include "compose/movement.hpp"

#include <algorithm>
#include <string_view>

#include "compose/lists.hpp"

namespace junco::compose {
namespace {

/// `extents / divisors`, which must leave no remainder. With open extents, the Reshape that follows
/// finds any.
Term quotient(const Term& extents, const Term& divisors, std::string_view what) {
  const Ints known = extents.known().value_or(Ints());
  const Ints by = divisors.known().value_or(Ints());
  for (std::size_t i = 0; i < std::min(known.size(), by.size()); ++i) {
    require(by[i] > 0 && known[i] % by[i] == 0, "{} of {} cannot be divided by {}", what, known[i],
            by[i]);
  }
  return extents / divisors;
}

/// An image that is cut into blocks has six factors: the batch `n`, the channels `c`, `h` by `w`
/// blocks, and `y` by `x` pixels in a block. A layout lists them for each of its four axes.
struct BlockLayouts {
  std::string_view spread;   ///< with the blocks in the height and the width
  std::string_view stacked;  ///< with the blocks in the channels
  int channel_axis;
  int height_axis;
};

BlockLayouts layouts_of(BlockOrder order) {
  if (order == BlockOrder::channels_last) return {"n hy wx c", "n h w yxc", 3, 1};
  return {"n c hy wx", order == BlockOrder::block_first ? "n yxc h w" : "n cyx h w", 1, 2};
}

/// Goes from one layout to another. `factors` has the extents of n, c, h, w, y and x.
Term rearrange(const Term& image, std::string_view from, std::string_view to, List<Term> factors) {
  const auto factor = [&](char letter) { return factors[std::string_view("nchwyx").find(letter)]; };
  std::string letters(from);
  std::erase(letters, ' ');
  std::vector<Term> split;
  for (const char letter : letters) split.push_back(factor(letter));

  Ints order;
  std::vector<Term> joined(1);
  for (const char letter : to) {
    if (letter == ' ') {
      joined.emplace_back();
      continue;
    }
    order.push_back(static_cast<std::int64_t>(letters.find(letter)));
    joined.back() = joined.back() ? joined.back() * factor(letter) : factor(letter);
  }
  return image.reshape_to(split).transpose(order).reshape_to(joined);
}

void require_block(std::int64_t size) { require(size > 0, "a block's size cannot be {}", size); }

Term block_size(const Term& image, std::int64_t block) {
  const Shape shape = image.known_shape();
  require(!shape.has_rank() || shape.rank() == 4, "expected 4 axes, but found {}",
          to_string(image.type()));
  require_block(block);
  return Term::list(image.emitter(), {block});
}

/// The order that takes [N, S0, B0, S1, B1, ..., rest] to [B0, B1, ..., N, S0, S1, ..., rest].
Ints blocks_first(std::int64_t axes, std::int64_t rank) {
  Ints order;
  for (std::int64_t axis = 2; axis <= 2 * axes; axis += 2) order.push_back(axis);
  order.push_back(0);
  for (std::int64_t axis = 1; axis <= 2 * axes; axis += 2) order.push_back(axis);
  for (std::int64_t axis = 2 * axes + 1; axis < rank; ++axis) order.push_back(axis);
  return order;
}

Ints inverse_of(const Ints& order) {
  Ints inverse(order.size());
  for (std::int64_t axis = 0; axis < std::ssize(order); ++axis) inverse[order[axis]] = axis;
  return inverse;
}

Term positive_sizes(const Term& blocks) {
  for (const std::int64_t size : blocks.known().value_or(Ints())) require_block(size);
  return checked(blocks, blocks > 0, "the blocks' sizes must be positive");
}

Term tile_along(const Term& x, int axis, const Term& times) {
  const Term after = Term::list(x.emitter(), Ints(x.rank() - axis - 1, 1));
  const Term extent = x.extent(axis);
  if (extent.known() == Ints{1}) return x.then(Broadcast{}, {concat({times, after})});
  if (x.rank() == Shape::max_rank) {
    const Term length = checked(extent * times, times >= 0, "repeats must be at least 0");
    return x.then(Gather{axis}, {count_to(length) % extent});
  }
  const Term copies = x.unsqueeze({axis}).then(Broadcast{}, {concat({times, extent, after})});
  return copies.reshape_to({x.extents(0, axis), extent * times, x.extents(axis + 1)});
}

}  // namespace

Term space_to_depth(const Term& x, std::int64_t block, BlockOrder order) {
  const Term size = block_size(x, block);
  const auto [spread, stacked, channel_axis, height_axis] = layouts_of(order);
  const Term height = quotient(x.extent(height_axis), size, "a height");
  const Term width = quotient(x.extent(height_axis + 1), size, "a width");
  return rearrange(x, spread, stacked,
                   {x.extent(0), x.extent(channel_axis), height, width, size, size});
}

Term depth_to_space(const Term& x, std::int64_t block, BlockOrder order) {
  const Term size = block_size(x, block);
  const auto [spread, stacked, channel_axis, height_axis] = layouts_of(order);
  const Term channels = quotient(x.extent(channel_axis), size * size, "a depth");
  return rearrange(
      x, stacked, spread,
      {x.extent(0), channels, x.extent(height_axis), x.extent(height_axis + 1), size, size});
}

Term space_to_batch(const Term& x, const Term& blocks, const Term& pads) {
  const std::int64_t axes = blocks.known_extent(0);
  const Term sizes = positive_sizes(blocks);
  const Term padded = x.then(Pad{}, {pads.then(Pad{{1, x.rank() - axes - 1, 0, 0}})});
  const Term counts = quotient(padded.extents(1, axes + 1), sizes, "a padded extent");
  const Term pairs = concat({counts.unsqueeze({1}), sizes.unsqueeze({1})}, 1).reshape({-1});
  const Term rest = x.extents(axes + 1);
  return padded.reshape_to({x.extent(0), pairs, rest})
      .transpose(blocks_first(axes, x.rank() + axes))
      .reshape_to({x.extent(0) * product_of(sizes), counts, rest});
}

Term batch_to_space(const Term& x, const Term& blocks, const Term& crops) {
  const std::int64_t axes = blocks.known_extent(0);
  const Term sizes = positive_sizes(blocks);
  const Term batch = quotient(x.extent(0), product_of(sizes), "a batch");
  const Term extents = x.extents(1, axes + 1) * sizes;
  const Term whole = x.reshape_to({sizes, batch, x.extents(1)})
                         .transpose(inverse_of(blocks_first(axes, x.rank() + axes)))
                         .reshape_to({batch, extents, x.extents(axes + 1)});
  const Term begin = crops.slice(1, 0, 1).squeeze({1});
  const Term end = extents - crops.slice(1, 1).squeeze({1});
  const Term fits = (begin >= 0) & (begin <= end) & (end <= extents);
  return whole.then(Slice{}, {checked(begin, fits, "the crops must fit the result"), end, no_value,
                              count_to(Term::list(x.emitter(), {axes})) + 1});
}

Term shuffle_channels(const Term& x, std::int64_t groups, std::int64_t axis) {
  const int at = x.axis(axis);
  const Term count = Term::list(x.emitter(), {groups});
  const Term length = quotient(x.extent(at), count, "a depth");
  const Term runs = x.reshape_to({x.extents(0, at), count, length, x.extents(at + 1)});
  return move_axis(runs, at, at + 1).reshape_to({x.extents(0)});
}

Term tile(const Term& x, const Term& repeats) {
  Term tiled = x;
  for (int axis = x.rank() - 1; axis >= 0; --axis) {
    const Term times = repeats.slice(0, axis, axis + 1);
    if (times.known() != Ints{1}) tiled = tile_along(tiled, axis, times);
  }
  return tiled;
}

Term reverse(const Term& x, const Term& axes) {
  const auto for_each_axis = [&](std::int64_t number) {
    return Term::list(x.emitter(), {number}).then(Broadcast{}, {axes.extents(0)});
  };
  const Term last = for_each_axis(-1);
  const Term y = x.then(Slice{}, {last, for_each_axis(INT64_MIN), last, axes});
  // A slice along axes that arrive at run time has no known extent.
  return y.known_shape() == x.known_shape() ? y : y.reshape_to({x.extents(0)});
}

Term move_axis(const Term& x, std::int64_t from, std::int64_t to) {
  const int source = x.axis(from);
  const int target = x.axis(to);
  if (source == target) return x;
  Ints order = axes_below(x.rank());
  order.erase(order.begin() + source);
  order.insert(order.begin() + target, source);
  return x.transpose(order);
}

}  // namespace junco::compose
