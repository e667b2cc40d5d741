#include "common/src/movement.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace junco::compat {
namespace {

void require_image(const Expr& x) {
  require(x.rank() == 4, "the input must have 4 dimensions, and has shape {}",
          to_string(x.shape()));
}

std::int64_t quotient(std::int64_t extent, std::int64_t divisor, const char* what) {
  require(divisor > 0 && extent % divisor == 0, "{} of {} cannot be divided by {}", what, extent,
          divisor);
  return extent / divisor;
}

void require_blocks(const Expr& x, const Ints& blocks, const Ints& pairs) {
  require(std::ssize(blocks) == x.rank() - 2 && pairs.size() == 2 * blocks.size(),
          "an input of shape {} needs a block size and a pair of borders for each spatial "
          "dimension, and has {} and {}",
          to_string(x.shape()), blocks.size(), pairs.size() / 2);
}

std::int64_t product(const Ints& numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), std::int64_t{1}, std::multiplies());
}

}  // namespace

Expr to_channels_last(const Expr& x, bool is_first) {
  if (!is_first || x.rank() < 3) return x;
  Ints order = axes_below(x.rank());
  std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return x.transpose(order);
}

Expr from_channels_last(const Expr& x, bool is_first) {
  if (!is_first || x.rank() < 3) return x;
  Ints order = axes_below(x.rank());
  std::rotate(order.begin() + 1, order.end() - 1, order.end());
  return x.transpose(order);
}

Expr space_to_depth(const Expr& x, std::int64_t block) {
  require_image(x);
  const Shape in = x.shape();
  const std::int64_t height = quotient(in[1], block, "a height");
  const std::int64_t width = quotient(in[2], block, "a width");
  return x.reshape({in[0], height, block, width, block, in[3]})
      .transpose({0, 1, 3, 2, 4, 5})
      .reshape({in[0], height, width, block * block * in[3]});
}

Expr depth_to_space(const Expr& x, std::int64_t block) {
  require_image(x);
  const Shape in = x.shape();
  const std::int64_t channels = quotient(in[3], block * block, "a depth");
  return x.reshape({in[0], in[1], in[2], block, block, channels})
      .transpose({0, 1, 3, 2, 4, 5})
      .reshape({in[0], in[1] * block, in[2] * block, channels});
}

Expr space_to_batch(const Expr& x, const Ints& blocks, const Ints& pads) {
  require_blocks(x, blocks, pads);
  Ints all_pads(2 * x.rank());
  std::ranges::copy(pads, all_pads.begin() + 2);
  const Expr padded = x.then(Pad{all_pads});

  Ints split = {x.extent(0)};  // [N, (steps, block)..., C]
  Ints result = {x.extent(0) * product(blocks)};
  Ints order;
  Ints steps = {0};
  for (int i = 0; i < std::ssize(blocks); ++i) {
    result.push_back(quotient(padded.extent(i + 1), blocks[i], "a padded extent"));
    split.insert(split.end(), {result.back(), blocks[i]});
    steps.push_back(2 * i + 1);
    order.push_back(2 * i + 2);
  }
  order.insert(order.end(), steps.begin(), steps.end());
  order.push_back(std::ssize(split));
  split.push_back(x.extent(-1));
  result.push_back(x.extent(-1));
  return padded.reshape(split).transpose(order).reshape(result);
}

Expr batch_to_space(const Expr& x, const Ints& blocks, const Ints& crops) {
  require_blocks(x, blocks, crops);
  const int count = static_cast<int>(blocks.size());
  Ints split = ints_of(x.shape());  // [block..., N, steps..., C]
  split[0] = quotient(split[0], product(blocks), "a batch");
  Ints joined = split;
  split.insert(split.begin(), blocks.begin(), blocks.end());

  Ints order = {count};
  Slice cropping;
  for (int i = 0; i < count; ++i) {
    order.insert(order.end(), {count + 1 + i, i});
    joined[i + 1] *= blocks[i];
    cropping.axes.push_back(i + 1);
    cropping.begin.push_back(crops[2 * i]);
    cropping.end.push_back(joined[i + 1] - crops[2 * i + 1]);
    require(cropping.begin[i] < cropping.end[i], "the crops leave nothing of an extent of {}",
            joined[i + 1]);
  }
  order.push_back(2 * count + 1);
  return x.reshape(split).transpose(order).reshape(joined).then(cropping);
}

Expr shuffle_channels(const Expr& x, std::int64_t groups, std::int64_t axis) {
  const int at = x.axis(axis);
  Ints split = ints_of(x.shape());
  split[at] = quotient(split[at], groups, "a depth");
  split.insert(split.begin() + at, groups);
  Ints order = axes_below(x.rank() + 1);
  std::swap(order[at], order[at + 1]);
  return x.reshape(split).transpose(order).reshape(ints_of(x.shape()));
}

Expr tile(const Expr& x, const Ints& multiples) {
  require(std::ssize(multiples) == x.rank(), "an input of shape {} needs {} multiples, and has {}",
          to_string(x.shape()), x.rank(), multiples.size());
  Expr tiled = x;
  for (int axis = x.rank() - 1; axis >= 0; --axis) {
    require(multiples[axis] > 0, "a multiple must be positive, and is {}", multiples[axis]);
    if (multiples[axis] == 1) continue;
    Ints shape = ints_of(tiled.shape());
    Ints repeats(x.rank() - axis + 1, 1);
    repeats[0] = multiples[axis];
    shape[axis] *= multiples[axis];
    tiled = tiled.then(Unsqueeze{{axis}}).then(Broadcast{repeats}).reshape(shape);
  }
  return tiled;
}

Expr reverse(const Expr& x, const Ints& axes) {
  if (axes.empty()) return x;
  const auto each = [&](std::int64_t value) { return Ints(axes.size(), value); };
  return x.then(Slice{each(-1), each(INT64_MIN), each(-1), axes});
}

Expr concat(List<Expr> parts, std::int64_t axis, const Encoding& result) {
  require(!parts.empty(), "there must be at least one input");
  std::vector<Expr> others;
  for (const Expr& part : parts.subspan(1)) others.push_back(part.as(result));
  return parts[0].as(result).then(Concat{axis}, others);
}

Expr stack(List<Expr> parts, std::int64_t axis, const Encoding& result) {
  std::vector<Expr> raised;
  for (const Expr& part : parts) raised.push_back(part.then(Unsqueeze{{axis}}));
  return concat(raised, axis, result);
}

}  // namespace junco::compat
