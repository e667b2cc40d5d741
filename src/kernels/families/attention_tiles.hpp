#pragma once

#include "kernels/families/attention_softmax.hpp"

// Attention's two products. Every sum is one chain of multiply-adds, in the order of the depth or
// of the keys, so a tile's size changes no result.

namespace junco::kernels::JUNCO_ISA {

/// Sums in registers: `Rows` by `Vectors`.
template <int Rows, int Vectors>
struct SumTile {
  const float* left[Rows];
  F32 sums[Rows][Vectors];

  /// Adds `left[k] * right` to each row for which `takes(r)`.
  template <class Takes>
  JUNCO_INLINE void add(std::ptrdiff_t k, const F32 (&right)[Vectors], const Takes& takes) {
    JUNCO_UNROLL
    for (int r = 0; r < Rows; ++r) {
      if (!takes(r)) continue;
      const auto factor = splat<F32>(left[r][k]);
      JUNCO_UNROLL
      for (int v = 0; v < Vectors; ++v) sums[r][v] = mul_add(factor, right[v], sums[r][v]);
    }
  }

  /// Likewise from memory. The last vector has `last` columns.
  template <class Takes>
  JUNCO_INLINE void add(std::ptrdiff_t k, const float* right, std::ptrdiff_t last,
                        const Takes& takes) {
    F32 parts[Vectors];
    JUNCO_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      parts[v] = load_floats(right + v * lanes, v + 1 < Vectors ? lanes : last);
      // Where registers allow, it is loaded once for all the rows.
      if (Rows > 1 && (Rows + 1) * Vectors < vector_registers) isolate(parts[v]);
    }
    add(k, parts, takes);
  }

  template <class Body>
  JUNCO_INLINE void for_each(const Body& body) {
    JUNCO_UNROLL
    for (int i = 0; i < Rows * Vectors; ++i)
      body(i / Vectors, i % Vectors, sums[i / Vectors][i % Vectors]);
  }
};

constexpr auto every_row = [](int) JUNCO_INLINE_LAMBDA { return true; };

/// A tile that reaches past the block's last row repeats that one.
JUNCO_INLINE std::int64_t row_in(const RowBlock& block, std::int64_t row) {
  return min(row, block.count - 1);
}

/// The scores of the keys from `key` on, whose products `add_depth(tile)` sums.
template <int Rows, int Vectors, class AddDepth>
JUNCO_INLINE void score_tile(const AttentionArgs& args, const RowBlock& block, std::int64_t row,
                             std::int64_t key, const AddDepth& add_depth) {
  SumTile<Rows, Vectors> tile;
  JUNCO_UNROLL
  for (int r = 0; r < Rows; ++r) tile.left[r] = block.rows[row_in(block, row + r)].query;
  tile.for_each([](int, int, F32& sum) JUNCO_INLINE_LAMBDA { sum = F32{}; });
  add_depth(tile);
  float* const to = scores_of(args, row) + (key - block.segment.first);
  const auto scale = splat<F32>(args.key_scale);
  tile.for_each([&](int r, int v, const F32& sum)
                    JUNCO_INLINE_LAMBDA { store(to + r * score_stride + v * lanes, sum * scale); });
}

/// Some columns of the values of `keys`.
struct ValuePanel {
  KeySpan keys;
  const float* data;
  std::ptrdiff_t stride;
  std::int64_t column;
  std::ptrdiff_t last;  ///< how many columns its last vector has
};

/// Adds the panel's weighted values to `args.sums`, which the first key that the block sees starts.
/// No row meets a value outside its span, since a weight of zero would not keep a NaN out. It calls
/// `meanwhile()` for most keys.
template <int Rows, int Vectors, class Meanwhile>
JUNCO_INLINE void mix_tile(const AttentionArgs& args, const RowBlock& block, std::int64_t row,
                           const ValuePanel& panel, const Meanwhile& meanwhile) {
  const std::ptrdiff_t sum_stride = in_whole_vectors(args.width);
  float* const sums = args.sums + row * sum_stride + panel.column;
  SumTile<Rows, Vectors> tile;
  JUNCO_UNROLL
  for (int r = 0; r < Rows; ++r) tile.left[r] = scores_of(args, row_in(block, row + r));
  const bool goes_on = panel.keys.first > block.seen.first;
  tile.for_each([&](int r, int v, F32& sum) JUNCO_INLINE_LAMBDA {
    sum = goes_on ? load<F32>(sums + r * sum_stride + v * lanes) : F32{};
  });

  KeySpan common = panel.keys.within(block.seen);
  KeySpan any = common;
  if (block.is_ragged) {
    any = keys_seen(block.rows + row, min<std::int64_t>(block.count - row, Rows), common);
    for (int r = 0; r < Rows; ++r) common = common.within(block.spans[row_in(block, row + r)]);
  }
  const std::int64_t origin = block.segment.first;
  for (std::int64_t key = any.first; key < any.end;) {
    const float* values = panel.data + (key - panel.keys.first) * panel.stride;
    if (key == common.first && !common.is_empty()) {
      for (std::ptrdiff_t k = key - origin; k < common.end - origin; ++k, values += panel.stride) {
        meanwhile();
        tile.add(k, values, panel.last, every_row);
      }
      key = common.end;
      continue;
    }
    tile.add(key - origin, values, panel.last, [&](int r) JUNCO_INLINE_LAMBDA {
      const KeySpan& own = block.spans[row_in(block, row + r)];
      return key >= own.first && key < own.end;
    });
    ++key;
  }
  tile.for_each([&](int r, int v, const F32& sum)
                    JUNCO_INLINE_LAMBDA { store(sums + r * sum_stride + v * lanes, sum); });
}

}  // namespace junco::kernels::JUNCO_ISA
