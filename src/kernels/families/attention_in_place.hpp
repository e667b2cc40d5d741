#pragma once

#include "kernels/families/attention_softmax.hpp"
#include "kernels/simd/pieces.hpp"

// Attention for a few queries. It reads each key and each value once, where it lies, so it runs at
// the memory's speed.

namespace junco::kernels::JUNCO_ISA {

/// The queries that share one pass over the keys and values.
constexpr int in_place_rows = 8;
/// The queries in a tile.
constexpr int in_place_tile_rows = vector_registers / 8;
/// The keys, or values, that stay in the first cache while every tile meets them.
constexpr std::int64_t in_place_block = 32;

/// Dense rows. Those of a head may lie far apart, which no processor fetches ahead by itself.
struct DenseRows {
  const float* data;
  std::ptrdiff_t stride;

  JUNCO_INLINE const float* operator[](std::int64_t row) const { return data + row * stride; }
};

/// Some keys or values, and the rows that are fetched while they are read.
struct KeyBlock {
  std::int64_t first;
  std::int64_t count;
  DenseRows rows;
  DenseRows ahead;
};

/// Each piece becomes the sum of them all.
template <int Distance = pieces_per_vector / 2>
JUNCO_INLINE F32 add_pieces(F32 sums) {
  if constexpr (Distance == 0) {
    return sums;
  } else {
    return add_pieces<Distance / 2>(sums + swap_pieces<Distance>(sums));
  }
}

/// Lane `i` of each piece is the sum of all the lanes of `sums[i]`.
JUNCO_INLINE F32 add_across(const F32 (&sums)[4]) {
  const auto fold = [](F32 a, F32 b)
                        JUNCO_INLINE_LAMBDA { return zip_pieces<0>(a, b) + zip_pieces<1>(a, b); };
  return add_pieces(fold(fold(sums[0], sums[2]), fold(sums[1], sums[3])));
}

/// The scores of four keys at a time. Beyond the last, it repeats that one.
template <int Rows>
JUNCO_INLINE void score_block(const AttentionArgs& args, DenseRows queries, const KeyBlock& block,
                              float* scores) {
  const std::int64_t depth = args.depth;
  for (std::int64_t key = 0; key < block.count; key += 4) {
    F32 sums[Rows][4] = {};
    const auto add = [&](std::int64_t k, std::ptrdiff_t count) JUNCO_INLINE_LAMBDA {
      JUNCO_UNROLL
      for (int i = 0; i < 4; ++i) {
        __builtin_prefetch(block.ahead[key + i] + k);
        const F32 part = load_floats(block.rows[min(key + i, block.count - 1)] + k, count);
        JUNCO_UNROLL
        for (int r = 0; r < Rows; ++r) {
          sums[r][i] = mul_add(load<F32>(queries[r] + k), part, sums[r][i]);
        }
      }
    };
    std::int64_t k = 0;
    for (; k + lanes <= depth; k += lanes) add(k, lanes);
    if (k < depth) add(k, (depth - k) & (lanes - 1));
    JUNCO_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const F32 totals = add_across(sums[r]);
      __builtin_memcpy(scores + r * args.score_stride + block.first + key, &totals, piece_bytes);
    }
  }
}

/// Adds the block's weighted values to the outputs, which the first block starts.
template <int Rows>
JUNCO_INLINE void mix_block(const AttentionArgs& args, DenseRows weights, const KeyBlock& block,
                            float* outputs) {
  const auto mix = [&]<int Vectors>(std::int64_t column, std::ptrdiff_t count) JUNCO_INLINE_LAMBDA {
    F32 sums[Rows][Vectors] = {};
    for (std::int64_t key = 0; key < block.count; ++key) {
      JUNCO_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        __builtin_prefetch(block.ahead[key] + column + v * lanes);
        const F32 part = load_floats(block.rows[key] + column + v * lanes, count / Vectors);
        JUNCO_UNROLL
        for (int r = 0; r < Rows; ++r) {
          sums[r][v] = mul_add(splat<F32>(weights[r][block.first + key]), part, sums[r][v]);
        }
      }
    }
    JUNCO_UNROLL
    for (int i = 0; i < Rows * Vectors; ++i) {
      float* to = outputs + i / Vectors * args.output_stride + column + i % Vectors * lanes;
      const F32 earlier = block.first > 0 ? load_floats(to, count / Vectors) : F32{};
      store_floats(to, earlier + sums[i / Vectors][i % Vectors], count / Vectors);
    }
  };
  for_each_part(args.width, mix);
}

/// Calls `tile.template operator()<Rows>(row)` for tiles that cover the rows exactly.
template <int Rows = in_place_tile_rows, class Tile>
JUNCO_INLINE void for_each_query_tile(std::int64_t row, std::int64_t end, const Tile& tile) {
  for (; row + Rows <= end; row += Rows) tile.template operator()<Rows>(row);
  if constexpr (Rows > 1) for_each_query_tile<Rows - 1>(row, end, tile);
}

/// Calls `body(block)` for all of `rows`. The last block fetches the start of `following`.
template <class Body>
JUNCO_INLINE void for_each_key_block(DenseRows rows, std::int64_t count, DenseRows following,
                                     const Body& body) {
  for (std::int64_t first = 0; first < count; first += in_place_block) {
    const std::int64_t end = min(first + in_place_block, count);
    body(KeyBlock{first,
                  end - first,
                  {rows[first], rows.stride},
                  end < count ? DenseRows{rows[end], rows.stride} : following});
  }
}

/// Writes whole vectors, with zeros beyond `count` if `to` has room for them.
JUNCO_INLINE void scale_run(const float* from, std::int64_t count, float factor, float* to,
                            std::int64_t room) {
  for (std::int64_t i = 0; i < count; i += lanes) {
    store_floats(to + i, load_floats(from + i, count - i) * factor, room - i);
  }
}

inline void attend_in_place(const AttentionArgs& given) {
  const AttentionArgs args = given;
  const DenseRows keys = {args.key.data, args.key.column_stride};
  const DenseRows values = {args.value.data, args.value.row_stride};
  const DenseRows next_keys = {args.next_key ? args.next_key : keys.data, keys.stride};
  const std::ptrdiff_t query_stride = (args.depth + lanes - 1) / lanes * lanes;
  for (std::int64_t first = 0; first < args.rows; first += in_place_rows) {
    const std::int64_t rows = min<std::int64_t>(args.rows - first, in_place_rows);
    float* const outputs = args.output + first * args.output_stride;
    for (std::int64_t r = 0; r < rows; ++r) {
      scale_run(args.query + (first + r) * args.query_stride, args.depth, args.key_scale,
                args.packed_key + r * query_stride, query_stride);
    }
    for_each_key_block(keys, args.keys, values, [&](const KeyBlock& block) JUNCO_INLINE_LAMBDA {
      for_each_query_tile(0, rows, [&]<int Rows>(std::int64_t r) JUNCO_INLINE_LAMBDA {
        score_block<Rows>(args, {args.packed_key + r * query_stride, query_stride}, block,
                          args.scores + r * args.score_stride);
      });
    });
    float factors[in_place_rows];
    weigh(given, first, rows, factors);
    for_each_key_block(
        values, args.keys, next_keys, [&](const KeyBlock& block) JUNCO_INLINE_LAMBDA {
          for_each_query_tile(0, rows, [&]<int Rows>(std::int64_t r) JUNCO_INLINE_LAMBDA {
            mix_block<Rows>(args, {args.scores + r * args.score_stride, args.score_stride}, block,
                            outputs + r * args.output_stride);
          });
        });
    for (std::int64_t r = 0; r < rows; ++r) {
      float* output = outputs + r * args.output_stride;
      scale_run(output, args.width, factors[r] * args.value_scale, output, args.width);
    }
  }
}

}  // namespace junco::kernels::JUNCO_ISA
