#include "kernels/families/arg_order.hpp"

// ArgMax and ArgMin along an axis that is not the innermost: each lane follows one column.

namespace junco::kernels::JUNCO_ISA {
namespace {

/// Vectors of columns that are searched together, four rows at a time, so that memory is read in a
/// few long runs however many rows there are.
struct Tile {
  static constexpr int capacity = 4096 / vector_bytes;

  int size = 0;
  std::ptrdiff_t inputs[capacity];  ///< the byte offset of each vector in its first row
  std::int64_t outputs[capacity];
};

/// Consecutive rows, few enough that a byte can number them. The search enters by the row that
/// ended the run before, which it has therefore seen.
struct Run {
  static constexpr std::int64_t most_steps = 252;

  std::int64_t lowest_row;
  int steps;
  bool is_backwards;

  /// Counts from the lowest row.
  int row_after(int step) const { return is_backwards ? steps - step : step; }
};

template <class Order>
struct Leaders {
  Keys<Order> keys[Tile::capacity];
  Vec<typename Order::Bits> rows[Tile::capacity];  ///< within the run
};

/// Takes the four steps that follow `done`. Past the run's end, it harmlessly repeats the last.
template <class Order>
JUNCO_INLINE void take_four_steps(Order& order, const ArgExtremeArgs& args, const Tile& tile,
                                  const Run& run, int done, Leaders<Order>& leaders) {
  using Rows = Vec<typename Order::Bits>;
  const std::byte* inputs[4];
  Rows rows[4];
  JUNCO_UNROLL
  for (int i = 0; i < 4; ++i) {
    const int row = run.row_after(min(done + 1 + i, run.steps));
    inputs[i] = args.input + (run.lowest_row + row) * args.stride * key_bytes<Order>;
    rows[i] = splat<Rows>(static_cast<typename Order::Bits>(row));
  }
  for (int v = 0, size = tile.size; v < size; ++v) {
    Keys<Order> keys[4];
    Keys<Order> best = leaders.keys[v];
    Rows best_rows = leaders.rows[v];
    JUNCO_UNROLL
    for (int i = 0; i < 4; ++i) {
      keys[i] = load_keys(order, inputs[i] + tile.inputs[v]);
      challenge<Order>(best, best_rows, keys[i], rows[i]);
    }
    order.note_keys(keys);
    leaders.keys[v] = best;
    leaders.rows[v] = best_rows;
  }
}

/// Stores `base` plus each of the `offsets`, from index `at` on. The compilers vectorize these
/// loops better than they convert whole vectors.
template <class Bits>
JUNCO_INLINE void store_indices(const ArgExtremeArgs& args, std::int64_t at, std::int64_t base,
                                Vec<Bits> offsets) {
  constexpr int count = vector_bytes / sizeof(Bits);
  Bits narrow[count];
  store(narrow, offsets);
  const auto widen = [&]<class Index>(Index first) JUNCO_INLINE_LAMBDA {
    Index* to = reinterpret_cast<Index*>(args.output) + at;
    for (int i = 0; i < count; ++i) to[i] = first + narrow[i];
  };
  args.index_bytes == 8 ? widen(base) : widen(static_cast<std::uint32_t>(base));
}

/// Stores the rows that took the lead during a run, or all of them after the first.
template <class Bits>
void store_rows(ArgExtremeArgs args, const Tile& tile, Run run, bool is_first_run,
                const Vec<Bits>* rows) {
  constexpr std::int64_t full = vector_bytes / sizeof(Bits);
  const std::int64_t width = min(args.columns, full);
  for (int v = 0; v < tile.size; ++v) {
    if (is_first_run && width == full) {
      store_indices<Bits>(args, tile.outputs[v], run.lowest_row, rows[v]);
    } else if (is_first_run) {
      for (int lane = 0; lane < width; ++lane) {
        store_index(args, tile.outputs[v] + lane, run.lowest_row + rows[v][lane]);
      }
    } else {
      const auto is_new = bits_as<Vec<Bits>>(rows[v] != static_cast<Bits>(run.row_after(0)));
      // One bit is left for each lane.
      for (auto left = byte_mask(bits_as<U8>(is_new & 0xff)); left != 0; left &= left - 1) {
        const int lane = __builtin_ctzll(left) / sizeof(Bits);
        if (lane < width) store_index(args, tile.outputs[v] + lane, run.lowest_row + rows[v][lane]);
      }
    }
  }
}

template <class Order>
bool search_tile(Order order, const ArgExtremeArgs& args, const Tile& tile) {
  using Bits = typename Order::Bits;
  const std::int64_t steps = args.length - 1;
  const std::byte* first_row = args.input + (args.last ? steps : 0) * args.stride * sizeof(Bits);
  Leaders<Order> leaders;
  for (int v = 0; v < tile.size; ++v) {
    const Keys<Order> keys = load_keys(order, first_row + tile.inputs[v]);
    order.note_keys({keys});
    leaders.keys[v] = keys;
  }
  for (std::int64_t done = 0; done == 0 || done < steps; done += Run::most_steps) {
    const int count = min(steps - done, Run::most_steps);
    const Run run{args.last ? steps - done - count : done, count, args.last};
    const auto entry = splat<Vec<Bits>>(static_cast<Bits>(run.row_after(0)));
    for (int v = 0; v < tile.size; ++v) leaders.rows[v] = entry;
    for (int step = 0; step < count; step += 4) {
      take_four_steps(order, args, tile, run, step, leaders);
    }
    store_rows<Bits>(args, tile, run, done == 0, leaders.rows);
  }
  return order.is_sure();
}

/// Searches the first `blocks`. Where those have fewer columns than a vector has lanes, it reads a
/// whole vector from each row.
template <class Order>
void search_blocks(Searcher<Order>& searcher, const ArgExtremeArgs& args, std::int64_t blocks) {
  const std::int64_t last_start = max<std::int64_t>(args.columns - keys_per_vector<Order>, 0);
  Tile tile;
  const auto search = [&] {
    searcher.run([&](auto order) { return search_tile(order, args, tile); });
    tile.size = 0;
  };
  for (std::int64_t block = 0; block < blocks; ++block) {
    for (std::int64_t next = 0; next < args.columns; next += keys_per_vector<Order>) {
      const std::int64_t column = min(next, last_start);
      tile.inputs[tile.size] = (block * args.length * args.stride + column) * key_bytes<Order>;
      tile.outputs[tile.size] = block * args.stride + column;
      if (++tile.size == Tile::capacity) search();
    }
  }
  if (tile.size > 0) search();
}

template <class Order>
const std::byte* column_at(const ArgExtremeArgs& args, std::int64_t block, std::int64_t column) {
  return args.input + (block * args.length * args.stride + column) * key_bytes<Order>;
}

constexpr int folded_vectors = 4;

/// Searches a tall and narrow block as a wider one, each of whose rows is `fold` of its own. That
/// leaves each column with `fold` candidates, and the rows that did not fill a wide one.
template <class Order>
void search_folded(Searcher<Order>& searcher, const ArgExtremeArgs& args, std::int64_t block) {
  std::int64_t wide_rows[folded_vectors * keys_per_vector<Order>];
  const std::int64_t fold = folded_vectors * keys_per_vector<Order> / args.stride;
  ArgExtremeArgs wide = args;
  wide.input = column_at<Order>(args, block, 0);
  wide.output = reinterpret_cast<std::byte*>(wide_rows);
  wide.length = args.length / fold;
  wide.stride = wide.columns = args.stride * fold;
  wide.index_bytes = sizeof wide_rows[0];
  search_blocks(searcher, wide, 1);
  for (std::int64_t column = 0; column < args.stride; ++column) {
    ScalarSearch<Order> search{searcher.exact, args, column_at<Order>(args, block, column)};
    for (std::int64_t i = 0; i < fold; ++i) {
      search.consider(wide_rows[i * args.stride + column] * fold + i);
    }
    store_index(args, block * args.stride + column, search.finish(wide.length * fold));
  }
}

template <class Order>
void columns(const ArgExtremeArgs& args) {
  constexpr std::int64_t width = keys_per_vector<Order>;
  Searcher<Order> searcher(args);
  if (args.columns >= width) return search_blocks(searcher, args, args.blocks);
  // From this height on, folding saves more than its candidates cost.
  if (args.length >= 8 * folded_vectors * width) {
    for (std::int64_t block = 0; block < args.blocks; ++block) search_folded(searcher, args, block);
    return;
  }
  // A vector must not reach past the last block.
  const std::int64_t excess = width - args.stride;
  const std::int64_t end = args.blocks - 1 - (excess - 1) / (args.length * args.stride);
  search_blocks(searcher, args, end);
  for (std::int64_t block = max<std::int64_t>(end, 0); block < args.blocks; ++block) {
    for (std::int64_t column = 0; column < args.stride; ++column) {
      ScalarSearch<Order> search{searcher.exact, args, column_at<Order>(args, block, column)};
      store_index(args, block * args.stride + column, search.finish(0));
    }
  }
}

template <class Order>
void merge(const ArgExtremeArgs& args) {
  const Order order(args);
  const std::int64_t outputs = args.blocks * args.stride;
  for (std::int64_t at = 0; at < outputs; ++at) {
    ScalarSearch<Order> search{order, args,
                               column_at<Order>(args, at / args.stride, at % args.stride)};
    for (std::int64_t part = 0; part < args.parts; ++part) {
      search.consider(part * args.part_length + args.candidates[part * outputs + at]);
    }
    store_index(args, at, search.best_row);
  }
}

}  // namespace

void add_arg_columns(Registry& registry) {
  for_each_order([&]<class Order>(DType dtype) {
    add_kernel(registry, "columns", dtype, columns<Order>);
    add_kernel(registry, "merge", dtype, merge<Order>);
  });
}

}  // namespace junco::kernels::JUNCO_ISA
