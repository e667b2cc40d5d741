#pragma once

#include "kernels/attention.hpp"
#include "kernels/families/streams.hpp"

// What lies between attention's two products: the masks and the softmax.

namespace junco::kernels::JUNCO_ISA {

inline void apply(const ScoreMask& mask, const std::byte* row, float* scores, std::int64_t keys) {
  if (mask.kind == ScoreMask::add) {
    for (std::int64_t i = 0; i < keys; i += lanes) {
      store(scores + i, load<F32>(scores + i) + load_floats(row + i * 4, keys - i));
    }
    return;
  }
  const ByteReader reader({});
  const int filled = mask.kind == ScoreMask::fill_where_true ? 1 : 0;
  const auto fill = splat<F32>(mask.fill);
  for (std::int64_t i = 0; i < keys; i += lanes) {
    const I32 flags = reader.read_integers(row + i, keys - i);
    store(scores + i, flags == filled ? fill : load<F32>(scores + i));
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
  return max_of_lanes(max(even, odd));
}

JUNCO_INLINE void prefetch(const float* run, std::int64_t count) {
  for (std::int64_t i = 0; i < count; i += 16) __builtin_prefetch(run + i, 0, 2);
}

/// Heads are short runs that lie far apart, which no processor fetches ahead by itself.
JUNCO_INLINE void prefetch_for(const AttentionArgs& args, std::int64_t row) {
  prefetch(args.output + row * args.output_stride, args.width);
  if (args.next_query) prefetch(args.next_query + row * args.query_stride, args.depth);
  if (row >= args.keys) return;
  if (args.next_key && args.key.row_stride == 1) {
    prefetch(args.next_key + row * args.key.column_stride, args.depth);
  }
  if (args.next_value && args.value.column_stride == 1) {
    prefetch(args.next_value + row * args.value.row_stride, args.width);
  }
}

/// Turns scores into weights, and gives the factor that would make each row's add up to 1. Each
/// pass covers all the rows, so that one row's long chain of latencies overlaps the next's.
inline void weigh(const AttentionArgs& args, std::int64_t first, std::int64_t rows,
                  float* factors) {
  constexpr float lowest = -__builtin_inff();
  const std::int64_t keys = args.keys;
  const std::ptrdiff_t stride = args.score_stride;
  float* const scores = args.scores;
  for (std::int64_t r = 0; r < rows; ++r) {
    for (int m = 0; m < args.mask_count; ++m) {
      const ScoreMask& mask = args.masks[m];
      apply(mask, mask.data + (first + r) * mask.row_stride, scores + r * stride, keys);
    }
    if (keys % lanes != 0) store(scores + r * stride + keys, splat<F32>(lowest));
  }
  for (std::int64_t r = 0; r < rows; ++r) factors[r] = largest_of(scores + r * stride, keys);
  const float slope = args.beta * log2_e;
  for (std::int64_t r = 0; r < rows; ++r) {
    float* row = scores + r * stride;
    const auto pivot = splat<F32>(factors[r]);
    prefetch_for(args, first + r);
    F32 totals{};
    for (std::int64_t i = 0; i < keys; i += lanes) {
      const F32 weights = decay2((load<F32>(row + i) - pivot) * slope);
      store(row + i, weights);
      totals += weights;
    }
    factors[r] = 1 / sum_of_lanes(totals);
  }
  for (std::int64_t r = 0; args.zeroes_nan_weights && r < rows; ++r) {
    if (!is_nan(factors[r])) continue;
    for (std::int64_t i = 0; i < keys; i += lanes) store(scores + r * stride + i, F32{});
    factors[r] = 1;
  }
}

}  // namespace junco::kernels::JUNCO_ISA
