#include "kernels/families/arg_long_rows.hpp"

// ArgMax and ArgMin along the innermost axis. Where rows are short, each piece of a vector walks
// along a row of its own, and then a tree of shuffles leaves a batch of rows with one lane each. A
// key's tag is its index, inverted unless the last of equals is wanted, so that the greater tag
// always breaks a tie.

namespace junco::kernels::JUNCO_ISA {
namespace {

/// The pieces of a row, starting from the end that wins ties. The final one may overlap.
template <class Int>
struct Walk {
  static constexpr int piece_length = piece_bytes / sizeof(Int);
  static constexpr int most_steps = ArgExtremeArgs::most_short_row_bytes / piece_bytes;

  Vec<Int> tags[most_steps];
  std::ptrdiff_t offsets[most_steps];
  int steps = 0;
  Int inversion;
  /// The lanes that lie past the end of a row shorter than a piece.
  Vec<Int> is_outside;

  explicit Walk(const ArgExtremeArgs& args) : inversion(args.last ? 0 : -1) {
    Vec<Int> places{};
    for (std::size_t i = 0; i < vector_bytes / sizeof(Int); ++i) places[i] = i % piece_length;
    const auto last_index = splat<Vec<Int>>(static_cast<Int>(args.length - 1));
    is_outside = places > last_index;
    const std::int64_t end = max<std::int64_t>(args.length - piece_length, 0);
    for (std::int64_t done = 0; done < args.length; done += piece_length, ++steps) {
      const std::int64_t start = args.last ? end - min(done, end) : min(done, end);
      offsets[steps] = start * sizeof(Int);
      tags[steps] = min(places + static_cast<Int>(start), last_index) ^ inversion;
    }
  }
};

template <class Order>
struct Tagged {
  Keys<Order> keys;
  Vec<typename Order::Int> tags;
};

/// The vectors that one tree merges: as many as a piece has lanes. Bytes join their tags to become
/// 16-bit keys first.
template <class Order>
constexpr int tree_size = key_bytes<Order> == 1 ? 8 : piece_bytes / key_bytes<Order>;

template <class Order>
constexpr int vectors_per_batch = tree_size<Order> < 4 ? 4 : tree_size<Order>;

template <class Order>
constexpr int rows_per_batch = vectors_per_batch<Order> * pieces_per_vector;

/// The row that a vector's first piece takes; each further piece takes the second after. A piece
/// holds two 64-bit indices, so these come out in order without ever leaving their piece.
constexpr int first_row_of(int vector) { return vector / 2 * 2 * pieces_per_vector + vector % 2; }

/// Walks four vectors. `Steps` is the walk's, or 0 to leave them to run time.
template <int Steps, class Order>
JUNCO_INLINE void walk_rows(Order& order, const Walk<typename Order::Int>& walk,
                            const std::byte* input, std::ptrdiff_t row_bytes, Tagged<Order>* best) {
  Keys<Order> keys[4];
  const auto load_step = [&](int step) JUNCO_INLINE_LAMBDA {
    JUNCO_UNROLL
    for (int v = 0; v < 4; ++v) {
      const std::byte* row = input + first_row_of(v) * row_bytes;
      const U8 bytes = load_pieces(row + walk.offsets[step], 2 * row_bytes);
      keys[v] = order.keys(bits_as<Vec<typename Order::Bits>>(bytes));
    }
    order.note_keys(keys);
  };
  load_step(0);
  JUNCO_UNROLL
  for (int v = 0; v < 4; ++v) best[v] = {keys[v], walk.tags[0]};
  if (Steps < 2 && row_bytes < piece_bytes) {
    JUNCO_UNROLL
    for (int v = 0; v < 4; ++v) best[v].keys = walk.is_outside ? Order::worst : keys[v];
  }
  for (int step = 1; step < (Steps > 0 ? Steps : walk.steps); ++step) {
    load_step(step);
    JUNCO_UNROLL
    for (int v = 0; v < 4; ++v) {
      challenge<Order>(best[v].keys, best[v].tags, keys[v], walk.tags[step]);
    }
  }
}

JUNCO_INLINE I16 merge_pair(I16 a, I16 b) { return max(zip_pieces<0>(a, b), zip_pieces<1>(a, b)); }

template <class Order>
JUNCO_INLINE Tagged<Order> merge_pair(const Tagged<Order>& a, const Tagged<Order>& b) {
  const Tagged<Order> low{zip_pieces<0>(a.keys, b.keys), zip_pieces<0>(a.tags, b.tags)};
  const Tagged<Order> high{zip_pieces<1>(a.keys, b.keys), zip_pieces<1>(a.tags, b.tags)};
  const Keys<Order> keys = better<Order>(low.keys, high.keys);
  const auto none = splat<decltype(a.tags)>(static_cast<typename Order::Int>(INT16_MIN));
  return {keys, max(low.keys == keys ? low.tags : none, high.keys == keys ? high.tags : none)};
}

/// Lane `v` of each piece gets the best of that piece in vector `v`.
template <int Count, class T>
JUNCO_INLINE T merge_tree(const T* vectors, int spacing = 1) {
  if constexpr (Count == 1) {
    return vectors[0];
  } else {
    return merge_pair(merge_tree<Count / 2>(vectors, 2 * spacing),
                      merge_tree<Count / 2>(vectors + spacing, 2 * spacing));
  }
}

template <class V>
struct Widened {
  using Type = Vec<std::int64_t>;
};
template <>
struct Widened<I16> {
  using Type = I32;
};

/// Widens a tree's indices, and stores them from `row` on.
template <class V>
JUNCO_INLINE void store_tree(const ArgExtremeArgs& args, std::int64_t row, V indices) {
  constexpr int count = sizeof indices / sizeof indices[0];
  if constexpr (sizeof indices[0] < 8) {
    using Wider = typename Widened<V>::Type;
    store_tree(args, row, bits_as<Wider>(zip_pieces<0>(indices, V{})));
    store_tree(args, row + count / 2, bits_as<Wider>(zip_pieces<1>(indices, V{})));
  } else if (args.index_bytes == 8) {
    store(args.output + row * 8, indices);
  } else {
    store(args.output + row * 4, convert<Vec<std::int32_t, count>>(indices));
  }
}

template <int Steps, class Order>
JUNCO_INLINE void search_batch(Order& order, const Walk<typename Order::Int>& walk,
                               const ArgExtremeArgs& args, std::int64_t row) {
  constexpr int count = vectors_per_batch<Order>;
  const std::ptrdiff_t row_bytes = args.length * key_bytes<Order>;
  const std::byte* input = args.input + row * row_bytes;
  Tagged<Order> best[count];
  if constexpr (key_bytes<Order> == 1) {
    I16 packed[count];
    JUNCO_UNROLL
    for (int first = 0; first < count; first += 4) {
      walk_rows<Steps>(order, walk, input + first_row_of(first) * row_bytes, row_bytes, best);
      JUNCO_UNROLL
      for (int v = 0; v < 4; ++v) {
        packed[first + v] = max(bits_as<I16>(zip_pieces<0>(best[v].tags, best[v].keys)),
                                bits_as<I16>(zip_pieces<1>(best[v].tags, best[v].keys)));
      }
    }
    const I16 winners = merge_tree<count>(packed);
    store_tree(args, row, (winners ^ walk.inversion) & 0xff);
  } else {
    JUNCO_UNROLL
    for (int first = 0; first < count; first += 4) {
      walk_rows<Steps>(order, walk, input + first_row_of(first) * row_bytes, row_bytes,
                       best + first);
    }
    JUNCO_UNROLL
    for (int first = 0; first < count; first += tree_size<Order>) {
      const auto winners = merge_tree<tree_size<Order>>(best + first);
      store_tree(args, row + first_row_of(first), winners.tags ^ walk.inversion);
    }
  }
}

/// Searches the rows `[first, end)`, and some before them if those are not whole batches.
template <int Steps, class Order>
bool search_batches(Order order, const Walk<typename Order::Int>& walk, ArgExtremeArgs args,
                    std::int64_t first, std::int64_t end) {
  for (std::int64_t row = first; row < end; row += rows_per_batch<Order>) {
    search_batch<Steps>(order, walk, args, min(row, end - rows_per_batch<Order>));
  }
  return order.is_sure();
}

template <class Order>
void short_rows(const ArgExtremeArgs& args) {
  constexpr std::int64_t rows_per_attempt = 512;
  // A piece must not reach past the last row.
  const std::int64_t end = args.blocks - (piece_bytes / key_bytes<Order> - 1) / args.length;
  if (end < rows_per_batch<Order>) return search_each_row<Order>(args, 0);
  const Walk<typename Order::Int> walk(args);
  Searcher<Order> searcher(args);
  for (std::int64_t row = 0; row < end; row += rows_per_attempt) {
    searcher.run([&](auto order) {
      const std::int64_t stop = min(row + rows_per_attempt, end);
      // Rows of bytes are so little work that the loop over their steps would add a fifth.
      if constexpr (key_bytes<Order> == 1) {
        if (walk.steps == 1) return search_batches<1>(order, walk, args, row, stop);
        if (walk.steps == 2) return search_batches<2>(order, walk, args, row, stop);
      }
      return search_batches<0>(order, walk, args, row, stop);
    });
  }
  search_each_row<Order>(args, end);
}

template <class Order>
void long_rows(const ArgExtremeArgs& args) {
  search_each_row<Order>(args, 0);
}

}  // namespace

void add_arg_rows(Registry& registry) {
  for_each_order([&]<class Order>(DType dtype) {
    add_kernel(registry, "long_rows", dtype, long_rows<Order>);
    add_kernel(registry, "short_rows", dtype, short_rows<Order>, rows_per_batch<Order>);
  });
}

}  // namespace junco::kernels::JUNCO_ISA
