#include "kernels/attention.hpp"

#include "kernels/families/attention_tiles.hpp"
#include "kernels/families/family.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

constexpr std::int64_t segment_keys = AttentionArgs::segment;

/// The first key and value that will be read after a segment, if any will.
struct Following {
  const std::byte* keys;
  const std::byte* values;
};

/// Calls `body(segment, seen, following)` for each segment to be done of which some key is seen.
template <class Body>
JUNCO_INLINE void for_each_segment(const AttentionArgs& args, const Body& body) {
  const bool is_whole = args.only_segment == AttentionArgs::whole;
  const KeySpan wanted = is_whole ? KeySpan{0, INT64_MAX}
                                  : KeySpan{args.only_segment, args.only_segment + segment_keys};
  const KeySpan all = keys_seen(args.rows, args.row_count, wanted);
  for (std::int64_t first = all.first & -segment_keys; first < all.end; first += segment_keys) {
    const KeySpan segment = {first, first + segment_keys};
    body(segment, all.within(segment),
         segment.end < all.end ? Following{args.keys.data + segment.end * args.keys.key_stride,
                                           args.values.data + segment.end * args.values.key_stride}
                               : Following{args.next_keys, args.next_values});
  }
  for (std::int64_t r = 0; r < args.row_count; ++r) {
    QueryRow& row = args.rows[r];
    if (!is_whole) {
      row.output[args.width] = row.pivot;
      row.output[args.width + 1] = row.total;
    } else if (row.end <= row.first) {
      merge(args, row, nullptr, 0, 0, true);
    }
  }
}

__attribute__((noinline)) void merge_block(const AttentionArgs& args, const RowBlock& block) {
  const bool is_whole = args.only_segment == AttentionArgs::whole;
  for (std::int64_t r = 0; r < block.count; ++r) {
    if (block.spans[r].is_empty()) continue;
    merge(args, block.rows[r], args.sums + r * in_whole_vectors(args.width), block.pivots[r],
          block.totals[r], is_whole && block.rows[r].end <= block.segment.end);
  }
}

// Many rows: each segment is packed into panels of two vectors.

constexpr int panel_tile_rows = block_rows / 4;

/// Calls `tile.template operator()<Rows, Vectors>(row)` for a panel that has `columns` or is full.
template <class Tile>
JUNCO_INLINE void for_each_panel_tile(const RowBlock& block, std::int64_t columns,
                                      const Tile& tile) {
  const auto cover = [&]<int Vectors>() JUNCO_INLINE_LAMBDA {
    std::int64_t row = 0;
    for (; row + 2 < block.count; row += panel_tile_rows)
      tile.template operator()<panel_tile_rows, Vectors>(row);
    if (row < block.count) tile.template operator()<2, Vectors>(row);
  };
  columns > lanes ? cover.template operator()<2>() : cover.template operator()<1>();
}

/// As [panel][row][column]. Keys are columns, and values are rows.
void pack_segment(const AttentionArgs& args, KeySpan span) {
  const auto place = [](float* panels, std::int64_t rows, std::int64_t column) {
    return panels + (column & -panel_width) * rows + (column & lanes);
  };
  for (std::int64_t key = span.first; key < span.end; key += lanes) {
    const KeySpan part = span.within({key, key + lanes});
    const FloatRows keys = filled_keys(args, part, lanes);
    pack_vector(keys.data, keys.element_stride, keys.key_stride, args.depth,
                args.keys.row_bytes > 0 ? lanes : part.count(),
                place(args.packed_keys, args.depth, key - span.first));
  }
  const FloatRows values = as_floats(args.values, span, args.width, args.staged);
  for (std::int64_t column = 0; column < args.width; column += lanes) {
    pack_vector(values.data + column * values.element_stride, values.key_stride,
                values.element_stride, span.count(), min(args.width - column, lanes),
                place(args.packed_values, span.count(), column));
  }
}

__attribute__((noinline)) void score_panels(const AttentionArgs& args, const RowBlock& block,
                                            KeySpan packed) {
  const std::int64_t depth = args.depth;
  for (std::int64_t at = (block.seen.first - packed.first) & -panel_width;
       packed.first + at < block.seen.end; at += panel_width) {
    const std::int64_t key = packed.first + at;
    const float* const panel = args.packed_keys + at * depth;
    for_each_panel_tile(block, block.seen.end - key,
                        [&]<int Rows, int Vectors>(std::int64_t row) JUNCO_INLINE_LAMBDA {
                          score_tile<Rows, Vectors>(
                              args, block, row, key, [&](auto& tile) JUNCO_INLINE_LAMBDA {
                                for (std::ptrdiff_t k = 0; k < depth; ++k)
                                  tile.add(k, panel + k * panel_width, lanes, every_row);
                              });
                        });
  }
}

__attribute__((noinline)) void mix_panels(const AttentionArgs& args, const RowBlock& block,
                                          KeySpan packed) {
  for (std::int64_t column = 0; column < args.width; column += panel_width) {
    const ValuePanel panel = {packed, args.packed_values + column * packed.count(), panel_width,
                              column, lanes};
    for_each_panel_tile(block, args.width - column,
                        [&]<int Rows, int Vectors>(std::int64_t row) JUNCO_INLINE_LAMBDA {
                          mix_tile<Rows, Vectors>(args, block, row, panel,
                                                  []() JUNCO_INLINE_LAMBDA {});
                        });
  }
}

JUNCO_INLINE void prefetch_run(const void* run, std::int64_t bytes) {
  for (std::int64_t i = 0; i < bytes; i += cache_line)
    __builtin_prefetch(static_cast<const std::byte*>(run) + i, 0, 2);
}

/// Meanwhile it fetches each row's output, a later query, and a key and a value that follow.
__attribute__((noinline)) void weigh_for_panels(const AttentionArgs& args, RowBlock& block,
                                                Following following, std::int64_t keys) {
  const std::int64_t left = args.rows + args.row_count - block.rows;
  weigh(
      args, block,
      [&](std::int64_t r) JUNCO_INLINE_LAMBDA {
        const std::int64_t from_last = left - 1 - r;
        prefetch_run(block.rows[r].output, 4 * args.width);
        if (from_last >= block_rows) {
          prefetch_run(block.rows[r + block_rows].query, 4 * args.depth);
        } else if (args.next_query != nullptr) {
          prefetch_run(args.next_query + (args.rows[from_last].query - args.rows[0].query),
                       4 * args.depth);
        }
        if (following.keys == nullptr || from_last >= keys) return;
        prefetch_run(following.keys + from_last * args.keys.key_stride, args.keys.row_bytes);
        prefetch_run(following.values + from_last * args.values.key_stride, args.values.row_bytes);
      },
      []() JUNCO_INLINE_LAMBDA {});
}

void attend_by_panels(const AttentionArgs& args) {
  for_each_segment(args,
                   [&](KeySpan segment, KeySpan seen, Following following) JUNCO_INLINE_LAMBDA {
                     const KeySpan packed = seen.aligned();
                     pack_segment(args, packed);
                     RowBlock block;
                     for (std::int64_t first = 0; first < args.row_count; first += block_rows) {
                       if (!start_block(args, first, segment, block)) continue;
                       score_panels(args, block, packed);
                       weigh_for_panels(args, block, following, seen.count());
                       mix_panels(args, block, packed);
                       merge_block(args, block);
                     }
                   });
}

// Few rows: nothing is packed, and keys are turned in registers.

/// The values that stay in the first cache while every tile meets them.
constexpr std::int64_t values_together = AttentionArgs::keys_in_place;
/// In keys: how far fetching runs ahead of reading.
constexpr std::int64_t fetch_lead = 32;
/// The most in a tile.
constexpr int score_rows = vector_registers == 32 ? 6 : 4;
constexpr int mix_rows = vector_registers == 32 ? 4 : 3;
/// The lines of four vectors.
constexpr int lines_per_step = 4 * vector_bytes / cache_line;

/// Calls `tile.template operator()<Rows>(row)` for tiles that cover the rows exactly.
template <int Rows, class Tile>
JUNCO_INLINE void for_each_exact_tile(std::int64_t row, std::int64_t end, const Tile& tile) {
  for (; row + Rows <= end; row += Rows) tile.template operator()<Rows>(row);
  if constexpr (Rows > 1) for_each_exact_tile<Rows - 1>(row, end, tile);
}

/// For reading `rows` from `key` on. After those up to `end` come `next_rows`, from `next` on.
JUNCO_INLINE Fetcher fetcher_at(const KeyRows& rows, std::int64_t key, std::int64_t end,
                                const KeyRows& next_rows, const std::byte* next) {
  const std::int64_t ahead = key + fetch_lead;
  if (ahead < end) return Fetcher::of(rows, rows.data, ahead);
  return next != nullptr ? Fetcher::of(next_rows, next, (ahead - end) & -lanes)
                         : Fetcher::idle(rows.data);
}

/// Adds the products of four steps of the depth, from `k` on, of which `count` exist.
template <int Rows, int Vectors>
JUNCO_INLINE void add_across(SumTile<Rows, Vectors>& tile, const FloatRows& keys, std::int64_t k,
                             std::int64_t count) {
  F32 across[Vectors][4];
  JUNCO_UNROLL
  for (int v = 0; v < Vectors; ++v)
    load_across(keys.data + v * lanes * keys.key_stride + k, keys.key_stride, across[v]);
  JUNCO_UNROLL
  for (int i = 0; i < 4; ++i) {
    F32 right[Vectors];
    JUNCO_UNROLL
    for (int v = 0; v < Vectors; ++v) right[v] = across[v][i];
    if (i < count) tile.add(k + i, right, every_row);
  }
}

template <int Rows, int Vectors>
__attribute__((noinline)) void score_across(const AttentionArgs& args, const RowBlock& block,
                                            std::int64_t row, std::int64_t key,
                                            const FloatRows& given, Fetcher& shared) {
  const FloatRows keys = given;
  Fetcher ahead = shared;
  score_tile<Rows, Vectors>(args, block, row, key,
                            [&, depth = args.depth](auto& tile) JUNCO_INLINE_LAMBDA {
                              std::int64_t k = 0;
                              for (; k + 4 <= depth; k += 4) {
                                JUNCO_UNROLL
                                for (int v = 0; v < Vectors; ++v) ahead.fetch<lines_per_step>();
                                add_across(tile, keys, k, 4);
                              }
                              if (k < depth) add_across(tile, keys, k, depth - k);
                            });
  shared = ahead;
}

template <int MostRows, int Vectors>
JUNCO_INLINE void score_in_place(const AttentionArgs& args, const RowBlock& block) {
  constexpr std::int64_t step = Vectors * lanes;
  const KeySpan all = block.seen.aligned();
  const std::byte* const values = args.values.data + block.seen.first * args.values.key_stride;
  for (std::int64_t key = all.first; key < all.end; key += step) {
    Fetcher ahead = fetcher_at(args.keys, key, all.end, args.values, values)
                        .paced(args.keys, args.depth, (block.count + MostRows - 1) / MostRows);
    const FloatRows keys = filled_keys(args, all.within({key, key + step}), step);
    for_each_exact_tile<MostRows>(0, block.count,
                                  [&]<int Rows>(std::int64_t row) JUNCO_INLINE_LAMBDA {
                                    score_across<Rows, Vectors>(args, block, row, key, keys, ahead);
                                  });
  }
}

__attribute__((noinline)) void mix_in_place(const AttentionArgs& args, const RowBlock& block,
                                            const std::byte* next_keys) {
  for (std::int64_t key = block.seen.first; key < block.seen.end; key += values_together) {
    const KeySpan part = block.seen.within({key, key + values_together});
    Fetcher ahead = fetcher_at(args.values, key, block.seen.end, args.keys, next_keys)
                        .paced(args.values, args.width, (block.count + mix_rows - 1) / mix_rows);
    const FloatRows values = as_floats(args.values, part, args.width, args.staged);
    for_each_exact_tile<mix_rows>(
        0, block.count, [&]<int Rows>(std::int64_t row) JUNCO_INLINE_LAMBDA {
          for_each_part(args.width, [&]<int Vectors>(std::int64_t column,
                                                     std::ptrdiff_t count) JUNCO_INLINE_LAMBDA {
            mix_tile<Rows, Vectors>(
                args, block, row,
                {part, values.data + column, values.key_stride, column, count / Vectors},
                [&]() JUNCO_INLINE_LAMBDA { ahead.fetch<Vectors == 4 ? lines_per_step : 1>(); });
          });
        });
  }
}

void attend_in_place(const AttentionArgs& args) {
  for_each_segment(args, [&](KeySpan segment, KeySpan, Following following) JUNCO_INLINE_LAMBDA {
    RowBlock block;
    if (!start_block(args, 0, segment, block)) return;
    // A processor drops requests that come too fast, so where memory is the limit, steps are short.
    if (lanes == 16 && block.count <= 4) {
      score_in_place<4, lanes == 16 ? 1 : 2>(args, block);
    } else {
      score_in_place<score_rows, 2>(args, block);
    }
    Fetcher ahead =
        fetcher_at(args.values, block.seen.first, block.seen.end, args.keys, following.keys);
    weigh(
        args, block, [](std::int64_t) JUNCO_INLINE_LAMBDA {},
        [&]() JUNCO_INLINE_LAMBDA { ahead.fetch<1>(); });
    mix_in_place(args, block, following.keys);
    merge_block(args, block);
  });
}

void join_parts(const AttentionArgs& args) {
  const std::int64_t width = args.width;
  for (std::int64_t r = 0; r < args.row_count; ++r) {
    QueryRow& row = args.rows[r];
    for (std::int64_t at = row.first / segment_keys;
         row.first < row.end && at * segment_keys < row.end; ++at) {
      const float* const part = args.parts + (at * args.row_count + r) * (width + 2);
      merge(args, row, part, part[width], part[width + 1], false);
    }
    merge(args, row, nullptr, 0, 0, true);
  }
}

/// Beside any score that is not this low, such a one has a weight of exactly zero.
constexpr float hidden_score = -0x1p127F;

/// Whether the mask hides all the keys of a span of up to a vector.
JUNCO_INLINE bool hides(const ScoreMask& mask, const std::byte* row, KeySpan span) {
  const I32 is_hidden = mask.kind == ScoreMask::add
                            ? load_floats(row + 4 * span.first, span.count()) <= hidden_score
                            : is_filled(mask, row + span.first, span.count());
  return !is_any_set(~is_hidden & (lane_numbers() < static_cast<int>(span.count())));
}

/// A row in which all are hidden keeps them, since they then share its weight.
KeySpan without_hidden(const ScoreMask& mask, const std::byte* row, KeySpan all) {
  KeySpan rest = all;
  constexpr std::int64_t steps[] = {lanes, 1};
  for (const std::int64_t step : steps) {
    while (rest.count() >= step && hides(mask, row, {rest.end - step, rest.end})) rest.end -= step;
    while (rest.count() >= step && hides(mask, row, {rest.first, rest.first + step}))
      rest.first += step;
  }
  return rest.is_empty() ? all : rest;
}

void narrow_rows(const AttentionArgs& args) {
  const ScoreMask& mask = args.masks[0];
  if (mask.kind != ScoreMask::add && !(mask.fill <= hidden_score)) return;
  QueryRow last{};  // neighbouring heads often share a mask
  KeySpan rest{};
  for (std::int64_t r = 0; r < args.row_count; ++r) {
    QueryRow& row = args.rows[r];
    if (row.masks[0] != last.masks[0] || row.first != last.first || row.end != last.end) {
      rest = without_hidden(mask, row.masks[0], {row.first, row.end});
      last = row;
    }
    row.first = rest.first;
    row.end = rest.end;
  }
}

}  // namespace

void add_attention(Registry& registry) {
  add_kernel(registry, "head", DType::f32, attend_by_panels, block_rows);
  add_kernel(registry, "in_place", DType::f32, attend_in_place, block_rows);
  add_kernel(registry, "join", DType::f32, join_parts);
  add_kernel(registry, "narrow", DType::f32, narrow_rows);
}

}  // namespace junco::kernels::JUNCO_ISA
