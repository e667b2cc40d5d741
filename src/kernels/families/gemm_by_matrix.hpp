#pragma once

#include "kernels/families/gemm_walk.hpp"
#include "kernels/simd/neon_products.hpp"

namespace junco::kernels::JUNCO_ISA {

/// A GEMM tile made of products of two rows by two columns. A single row is paired with itself.
template <class Product, int Vectors>
class MatrixTile {
 public:
  static constexpr DType dtype = Product::dtype;
  /// Each row takes a register besides its sums, and the weights take two.
  static constexpr int most_rows = Vectors <= 2 ? 8 : 6;
  static constexpr GemmDescriptor descriptor = {
      .rows = most_rows, .columns = Vectors * lanes, .vector_columns = lanes, .chunk_bytes = 8};
  static constexpr int prefetch_bytes = 4 * Vectors * vector_bytes;

  template <int Rows, class Walk>
  static JUNCO_INLINE void compute(Walk& walk) {
    constexpr int pairs = (Rows + 1) / 2;
    Sum squares[pairs][column_pairs];
    JUNCO_UNROLL
    for (std::ptrdiff_t i = 0; i < std::ptrdiff_t{pairs} * column_pairs; ++i) {
      const auto bias = load<std::uint64_t>(walk.bias() + i % column_pairs * 2);
      squares[i / column_pairs][i % column_pairs] = bits_as<Sum>(splat<Chunks>(bias));
    }
    const std::byte* starts[Rows];
    walk.cursor.take(starts);
    const std::byte* panel = walk.args->panel;
    walk.for_each_run(squares, [&](std::ptrdiff_t k, std::ptrdiff_t end) JUNCO_INLINE_LAMBDA {
      for (; k + 12 < end; k += vector_bytes) {
        step<2, Chunks>(squares, starts, k, panel);
        walk.prefetch();
      }
      if (k + 4 < end) {
        step<1, std::uint64_t>(squares, starts, k, panel);
        k += 8;
      }
      if (k < end) step<1, std::uint32_t>(squares, starts, k, panel);
    });

    Sum sums[Rows][Vectors];
    JUNCO_UNROLL
    for (std::ptrdiff_t i = 0; i < std::ptrdiff_t{Rows} * Vectors; ++i) {
      const std::ptrdiff_t r = i / Vectors;
      const std::ptrdiff_t v = i % Vectors;
      const auto left = bits_as<Chunks>(squares[r / 2][2 * v]);
      const auto right = bits_as<Chunks>(squares[r / 2][2 * v + 1]);
      sums[r][v] =
          bits_as<Sum>(r % 2 == 0 ? zip_pieces<0>(left, right) : zip_pieces<1>(left, right));
    }
    walk.template add_row_terms<dtype>(sums);
    end_tile(sums, *walk.args, walk.row);
  }

 private:
  using Sum = typename Product::Sum;
  using Chunks = Vec<std::uint64_t>;
  static constexpr int column_pairs = 2 * Vectors;

  /// Takes `Count` chunks of each row, as a `Read` that is padded with zeros.
  template <int Count, class Read, int Pairs, int Rows>
  static JUNCO_INLINE void step(Sum (&squares)[Pairs][column_pairs],
                                const std::byte* const (&starts)[Rows], std::ptrdiff_t k,
                                const std::byte*& panel) {
    U8 rows[Pairs][Count];
    JUNCO_UNROLL
    for (int pair = 0; pair < Pairs; ++pair) {
      const Chunks upper{load<Read>(starts[2 * pair] + k)};
      const Chunks lower{load<Read>(starts[min(2 * pair + 1, Rows - 1)] + k)};
      rows[pair][0] = bits_as<U8>(zip_pieces<0>(upper, lower));
      if constexpr (Count == 2) rows[pair][1] = bits_as<U8>(zip_pieces<1>(upper, lower));
    }
    // Weights are loaded a turn ahead, so that a core that runs in order does not wait for them.
    U8 next = load<U8>(panel);
    JUNCO_UNROLL
    for (int turn = 0; turn < Count * column_pairs; ++turn) {
      const U8 weights = next;
      panel += vector_bytes;
      if (turn + 1 < Count * column_pairs) next = load<U8>(panel);
      JUNCO_UNROLL
      for (int pair = 0; pair < Pairs; ++pair) {
        Product::add(squares[pair][turn % column_pairs], rows[pair][turn / column_pairs], weights);
      }
    }
  }
};

}  // namespace junco::kernels::JUNCO_ISA
