#pragma once

#include "kernels/families/gemm_walk.hpp"
#include "kernels/simd/neon_products.hpp"

namespace junco::kernels::JUNCO_ISA {

/// A GEMM tile that loads a vector of each row, and multiplies by each of its chunks in turn.
template <class Product, int Vectors, class Panel = PlainPanel>
class ElementTile {
  using Weights = typename Product::Weights;
  static constexpr std::ptrdiff_t weights_bytes = Panel::template bytes<Weights>;

 public:
  using Sum = typename Product::Sum;
  static constexpr DType dtype = Product::dtype;
  /// Each row takes a register besides its sums, and the weights take two.
  static constexpr int most_rows = Vectors <= 2 ? 8 : 6;
  static constexpr GemmDescriptor descriptor = {.rows = most_rows,
                                                .columns = Vectors * lanes,
                                                .vector_columns = lanes,
                                                .chunk_bytes = sizeof(typename Product::Chunk)};
  static constexpr int prefetch_bytes =
      Vectors * weights_bytes * vector_bytes / sizeof(typename Product::Chunk);

  template <int Rows, class Walk>
  static JUNCO_INLINE void compute(Walk& walk) {
    Sum sums[Rows][Vectors];
    const std::byte* starts[Rows];
    walk.template start<dtype>(sums);
    walk.cursor.take(starts);
    const std::byte* panel = walk.args->panel;
    walk.for_each_run(sums, [&](std::ptrdiff_t k, std::ptrdiff_t end) JUNCO_INLINE_LAMBDA {
      accumulate(sums, starts, k, end, panel, walk);
    });
    end_tile(sums, *walk.args, walk.row);
  }

  /// Of the rows' bytes from `k` to `end`, which it rounds up to a chunk.
  template <int Rows, class Walk>
  static JUNCO_INLINE void accumulate(Sum (&sums)[Rows][Vectors],
                                      const std::byte* const (&starts)[Rows], std::ptrdiff_t k,
                                      std::ptrdiff_t end, const std::byte*& panel, Walk& walk) {
    for (; k + vector_bytes - chunk_bytes < end; k += vector_bytes) {
      step<vector_bytes / chunk_bytes>(
          sums, panel, [&](int r) JUNCO_INLINE_LAMBDA { return load<U8>(starts[r] + k); });
      walk.prefetch();
    }
    for (; k < end; k += chunk_bytes) {
      step<1>(sums, panel, [&](int r) JUNCO_INLINE_LAMBDA {
        return bits_as<U8>(splat<Vec<Chunk>>(load<Chunk>(starts[r] + k)));
      });
    }
  }

 private:
  using Chunk = typename Product::Chunk;
  static constexpr std::ptrdiff_t chunk_bytes = sizeof(Chunk);

  template <int Chunks, int Rows, class Read>
  static JUNCO_INLINE void step(Sum (&sums)[Rows][Vectors], const std::byte*& panel,
                                const Read& read) {
    const auto first = Panel::template read<Weights>(panel);
    U8 rows[Rows];
    JUNCO_UNROLL
    for (int r = 0; r < Rows; ++r) rows[r] = read(r);
    add_from<0, Chunks * Vectors>(sums, rows, first, panel);
    panel += weights_bytes * Chunks * Vectors;
  }

  /// Weights are loaded a turn ahead, so that a core that runs in order does not wait for them.
  template <int Turn, int Turns, int Rows>
  static JUNCO_INLINE void add_from(Sum (&sums)[Rows][Vectors], const U8 (&rows)[Rows],
                                    Weights weights, const std::byte* panel) {
    constexpr bool is_last = Turn + 1 == Turns;
    const Weights next =
        is_last ? weights : Panel::template read<Weights>(panel + (Turn + 1) * weights_bytes);
    JUNCO_UNROLL
    for (int r = 0; r < Rows; ++r) {
      Product::template add<Turn / Vectors>(sums[r][Turn % Vectors], rows[r], weights);
    }
    if constexpr (!is_last) add_from<Turn + 1, Turns>(sums, rows, next, panel);
  }
};

}  // namespace junco::kernels::JUNCO_ISA
