#pragma once

#include "kernels/families/attention_keys.hpp"

// What lies between attention's two products, the masks and the softmax, and the merging after
// them.

namespace junco::kernels::JUNCO_ISA {

constexpr float no_score = -__builtin_inff();
/// An odd number of vectors spreads the rows over the sets of the cache.
constexpr std::ptrdiff_t score_stride =
    AttentionArgs::segment + AttentionArgs::score_padding * lanes;
/// The rows that are weighed together. They share each panel while it is in the first cache.
constexpr int block_rows = vector_registers == 32 ? 32 : 24;

/// Some rows, and one segment of the keys.
struct RowBlock {
  QueryRow* rows;
  std::int64_t count;
  KeySpan segment;
  KeySpan seen;    ///< by any of the rows
  bool is_ragged;  ///< whether some row sees less than that
  KeySpan spans[block_rows];
  float pivots[block_rows];
  float totals[block_rows];
};

/// A block's row of scores, at the segment's first key. Tiles may write past its end.
JUNCO_INLINE float* scores_of(const AttentionArgs& args, std::int64_t row) {
  return args.scores + row * score_stride;
}

JUNCO_INLINE KeySpan keys_seen(const QueryRow* rows, std::int64_t count, KeySpan within) {
  KeySpan all = {within.end, within.first};
  for (std::int64_t r = 0; r < count; ++r) {
    const KeySpan own = within.within({rows[r].first, rows[r].end});
    if (!own.is_empty()) all = {min(all.first, own.first), max(all.end, own.end)};
  }
  return all;
}

/// False if the rows see none of the segment.
JUNCO_INLINE bool start_block(const AttentionArgs& args, std::int64_t first_row, KeySpan segment,
                              RowBlock& block) {
  block.rows = args.rows + first_row;
  block.count = min<std::int64_t>(args.row_count - first_row, block_rows);
  block.segment = segment;
  block.seen = keys_seen(block.rows, block.count, segment);
  block.is_ragged = false;
  for (std::int64_t r = 0; r < block.count; ++r) {
    block.spans[r] = segment.within({block.rows[r].first, block.rows[r].end});
    block.is_ragged |= block.spans[r].count() != block.seen.count();
  }
  return !block.seen.is_empty();
}

JUNCO_INLINE I32 is_filled(const ScoreMask& mask, const std::byte* flags, std::ptrdiff_t count) {
  return ByteReader({}).read_integers(flags, count) ==
         (mask.kind == ScoreMask::fill_where_true ? 1 : 0);
}

/// `scores` starts at the span's first key.
JUNCO_INLINE void apply(const ScoreMask& mask, const std::byte* row, KeySpan span, float* scores) {
  const std::int64_t count = span.count();
  if (mask.kind == ScoreMask::add) {
    for (std::int64_t i = 0; i < count; i += lanes) {
      store(scores + i, load<F32>(scores + i) + load_floats(row + (span.first + i) * 4, count - i));
    }
    return;
  }
  const auto fill = splat<F32>(mask.fill);
  for (std::int64_t i = 0; i < count; i += lanes) {
    store(scores + i,
          is_filled(mask, row + span.first + i, count - i) ? fill : load<F32>(scores + i));
  }
}

/// Combines a vector's elements in a tree, without a trip through memory.
template <int Distance = lanes / 2, class Combine>
JUNCO_INLINE float fold_lanes(F32 all, const Combine& combine) {
  if constexpr (Distance == 0) {
    return all[0];
  } else {
    return fold_lanes<Distance / 2>(combine(all, shuffle_by<Swap<Distance>>(all, all)), combine);
  }
}

JUNCO_INLINE float largest_of(const float* scores, std::int64_t keys) {
  F32 even = load<F32>(scores);
  F32 odd = even;
  std::int64_t i = lanes;
  for (; i + lanes < keys; i += 2 * lanes) {
    even = max(even, load<F32>(scores + i));
    odd = max(odd, load<F32>(scores + i + lanes));
  }
  if (i < keys) even = max(even, load<F32>(scores + i));
  return fold_lanes(max(even, odd), [](F32 a, F32 b) JUNCO_INLINE_LAMBDA { return max(a, b); });
}

/// Turns scores into weights. Each pass covers all the rows, so that one row's long chain of
/// latencies overlaps the next's. The last calls `with_row(r)` and `with_vector()` as it goes,
/// which may fetch what comes next.
template <class WithRow, class WithVector>
JUNCO_INLINE void weigh(const AttentionArgs& args, RowBlock& block, const WithRow& with_row,
                        const WithVector& with_vector) {
  const auto for_each_row = [&block, count = block.count, first = scores_of(args, 0),
                             origin = block.segment.first](const auto& body) JUNCO_INLINE_LAMBDA {
    for (std::int64_t r = 0; r < count; ++r) {
      if (block.spans[r].is_empty()) continue;
      const KeySpan span = block.spans[r].aligned();
      body(r, span, first + r * score_stride + (span.first - origin));
    }
  };
  if (const float cap = args.soft_cap; cap > 0) {
    for_each_row([&](std::int64_t, KeySpan span, float* scores) JUNCO_INLINE_LAMBDA {
      for (std::int64_t i = 0; i < span.count(); i += lanes)
        store(scores + i, tanh(load<F32>(scores + i) / cap) * cap);
    });
  }
  for (int m = 0; m < args.mask_count; ++m) {
    for_each_row([&, mask = args.masks[m]](std::int64_t r, KeySpan span, float* scores)
                     JUNCO_INLINE_LAMBDA { apply(mask, block.rows[r].masks[m], span, scores); });
  }
  if (block.is_ragged || (block.seen.first | block.seen.end) % lanes != 0) {
    for_each_row([&](std::int64_t r, KeySpan span, float* scores) JUNCO_INLINE_LAMBDA {
      const auto hide = [&](std::int64_t i, I32 is_outside) JUNCO_INLINE_LAMBDA {
        store(scores + i, is_outside ? splat<F32>(no_score) : load<F32>(scores + i));
      };
      const auto before = static_cast<int>(block.spans[r].first - span.first);
      if (before != 0) hide(0, lane_numbers() < before);
      const std::int64_t last = (span.count() - 1) & -lanes;
      hide(last, lane_numbers() >= static_cast<int>(span.count() - last));
    });
  }
  for_each_row([&](std::int64_t r, KeySpan span, const float* scores) JUNCO_INLINE_LAMBDA {
    block.pivots[r] = max(largest_of(scores, span.count()), -__FLT_MAX__);
  });
  const float slope = args.beta * log2_e;
  for_each_row([&](std::int64_t r, KeySpan span, float* scores) JUNCO_INLINE_LAMBDA {
    with_row(r);
    const auto pivot = splat<F32>(block.pivots[r]);
    F32 totals{};
    for (std::int64_t i = 0; i < span.count(); i += lanes) {
      const F32 weights = decay2((load<F32>(scores + i) - pivot) * slope);
      store(scores + i, weights);
      totals += weights;
      with_vector();
    }
    block.totals[r] = fold_lanes(totals, [](F32 a, F32 b) JUNCO_INLINE_LAMBDA { return a + b; });
  });
}

/// The weight of a score, beside one of 1 for `pivot`.
JUNCO_INLINE float weight_of(const AttentionArgs& args, float score, float pivot) {
  return decay2(splat<F32>((score - pivot) * (args.beta * log2_e)))[0];
}

/// What a finished row's sums are multiplied by.
JUNCO_INLINE float last_factor(const AttentionArgs& args, const QueryRow& row) {
  if (row.sink == no_score) return args.value_scale / row.total;
  const float pivot = max(row.pivot, row.sink);
  const float own = weight_of(args, row.pivot, pivot);
  return args.value_scale * own / (row.total * own + weight_of(args, row.sink, pivot));
}

/// For float32 values. Weights of zero still give NaN where a value is not finite.
__attribute__((noinline)) inline void mix_with_zeros(const AttentionArgs& args,
                                                     const QueryRow& row) {
  const KeyRows& values = args.values;
  for (std::int64_t i = 0; i < args.width; ++i) row.output[i] = 0;
  for (std::int64_t key = row.first; key < row.end; ++key) {
    const auto* value = reinterpret_cast<const float*>(values.data + key * values.key_stride);
    for (std::int64_t i = 0; i < args.width; ++i)
      row.output[i] += 0 * value[i * values.element_stride];
  }
}

/// Adds a segment's sums to the row's output. After the last, it divides them by their weights.
JUNCO_INLINE void merge(const AttentionArgs& args, QueryRow& row, const float* sums, float pivot,
                        float total, bool is_last) {
  const auto write = [output = row.output, width = args.width](const auto& compute)
                         JUNCO_INLINE_LAMBDA {
                           for (std::int64_t i = 0; i < width; i += lanes) {
                             store_floats(output + i, compute(i, width - i), width - i);
                           }
                         };
  if (total == 0) {
    sums = row.output;
  } else if (row.total == 0) {
    row.pivot = pivot;
    row.total = total;
  } else {
    const float greater = max(row.pivot, pivot);
    const float kept = weight_of(args, row.pivot, greater);
    const float added = weight_of(args, pivot, greater);
    row.pivot = greater;
    row.total = row.total * kept + total * added;
    write([&, output = row.output](std::int64_t i, std::ptrdiff_t n) JUNCO_INLINE_LAMBDA {
      return load_floats(output + i, n) * kept + load_floats(sums + i, n) * added;
    });
    sums = row.output;
  }
  if (!is_last && sums == row.output) return;
  if (is_last && (row.total == 0 || is_nan(row.total))) {
    if (args.zeroes_nan_weights) return mix_with_zeros(args, row);
    const bool is_zero = args.zeroes_blind_rows && row.total == 0;
    return write([&](auto, auto)
                     JUNCO_INLINE_LAMBDA { return splat<F32>(is_zero ? 0 : __builtin_nanf("")); });
  }
  const float factor = is_last ? last_factor(args, row) : 1;
  write([&](std::int64_t i, std::ptrdiff_t n)
            JUNCO_INLINE_LAMBDA { return load_floats(sums + i, n) * factor; });
}

}  // namespace junco::kernels::JUNCO_ISA
