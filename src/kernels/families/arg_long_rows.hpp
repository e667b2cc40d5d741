#pragma once

#include "kernels/families/arg_order.hpp"

// ArgMax and ArgMin of one contiguous row at a time. A first pass finds only each segment's best
// key, and a second looks for it in the segment that won.

namespace junco::kernels::JUNCO_ISA {

constexpr std::ptrdiff_t segment_bytes = 32 * vector_bytes;

/// The best of the keys, in every lane.
template <class Order>
JUNCO_INLINE Keys<Order> best_lane(Keys<Order> keys) {
  if constexpr (pieces_per_vector > 2) keys = better<Order>(keys, swap_pieces<2>(keys));
  if constexpr (pieces_per_vector > 1) keys = better<Order>(keys, swap_pieces<1>(keys));
  JUNCO_UNROLL
  for (int left = piece_bytes / key_bytes<Order>; left > 1; left /= 2) {
    keys = better<Order>(zip_pieces<0>(keys, keys), zip_pieces<1>(keys, keys));
  }
  return keys;
}

/// The best key of at least one vector of bytes.
template <class Order>
JUNCO_INLINE typename Order::Key best_key(Order& order, const std::byte* from,
                                          std::ptrdiff_t bytes) {
  auto best = splat<Keys<Order>>(Order::worst);
  const auto take_four = [&](const auto& offset_of) JUNCO_INLINE_LAMBDA {
    Keys<Order> keys[4];
    JUNCO_UNROLL
    for (int i = 0; i < 4; ++i) keys[i] = load_keys(order, from + offset_of(i * vector_bytes));
    order.note_keys(keys);
    best = better<Order>(
        best, better<Order>(better<Order>(keys[0], keys[1]), better<Order>(keys[2], keys[3])));
  };
  std::ptrdiff_t at = 0;
  for (; at + 4 * vector_bytes <= bytes; at += 4 * vector_bytes) {
    take_four([&](int ahead) { return at + ahead; });
  }
  if (at < bytes) take_four([&](int ahead) { return min(at + ahead, bytes - vector_bytes); });
  return best_lane<Order>(best)[0];
}

/// The offset of a byte of the first or last element that has `key`, which one does.
template <class Order>
JUNCO_INLINE std::ptrdiff_t find_key(const Order& order, const std::byte* from,
                                     std::ptrdiff_t bytes, typename Order::Key key, bool last) {
  const std::ptrdiff_t end = bytes - vector_bytes;
  for (std::ptrdiff_t done = 0;; done = min(done + vector_bytes, end)) {
    const std::ptrdiff_t at = last ? end - done : done;
    const std::uint64_t found = byte_mask(bits_as<U8>(load_keys(order, from + at) == key));
    if (found != 0) return at + (last ? 63 - __builtin_clzll(found) : __builtin_ctzll(found));
  }
}

template <class Order>
bool search_long_row(Order order, const ArgExtremeArgs& args, std::int64_t row) {
  const std::ptrdiff_t row_bytes = args.length * key_bytes<Order>;
  const std::byte* input = args.input + row * row_bytes;
  const auto bytes_at = [&](std::ptrdiff_t at) { return min(row_bytes - at, segment_bytes); };
  typename Order::Key best = Order::worst;
  std::ptrdiff_t winner = 0;
  for (std::ptrdiff_t next = 0; next < row_bytes; next += segment_bytes) {
    const std::ptrdiff_t at = min(next, row_bytes - vector_bytes);
    const auto key = best_key(order, input + at, bytes_at(at));
    const bool wins = args.last ? !Order::beats(best, key) : Order::beats(key, best);
    best = wins ? key : best;
    winner = wins ? at : winner;
  }
  if (!order.is_sure()) return false;
  winner += find_key(order, input + winner, bytes_at(winner), best, args.last);
  store_index(args, row, winner / key_bytes<Order>);
  return true;
}

template <class Order>
void search_each_row(const ArgExtremeArgs& args, std::int64_t first_row) {
  const std::ptrdiff_t row_bytes = args.length * key_bytes<Order>;
  Searcher<Order> searcher(args);
  for (std::int64_t row = first_row; row < args.blocks; ++row) {
    if (row_bytes >= vector_bytes) {
      searcher.run([&](auto order) { return search_long_row(order, args, row); });
    } else {
      ScalarSearch<Order> search{searcher.exact, args, args.input + row * row_bytes};
      store_index(args, row, search.finish(0));
    }
  }
}

}  // namespace junco::kernels::JUNCO_ISA
