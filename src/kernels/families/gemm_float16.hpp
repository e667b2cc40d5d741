#pragma once

#include "kernels/families/gemm_by_element.hpp"

namespace junco::kernels::JUNCO_ISA {

/// A GEMM tile that adds up each block of products in float16, and the blocks in float32.
template <class Product, int Vectors>
class Float16Tile {
  using Blocks = ElementTile<Product, Vectors>;

 public:
  static constexpr DType dtype = DType::f16;
  static constexpr int most_rows = Blocks::most_rows;
  static constexpr GemmDescriptor descriptor = {.rows = most_rows,
                                                .columns = Vectors * 2 * lanes,
                                                .vector_columns = 2 * lanes,
                                                .chunk_bytes = Blocks::descriptor.chunk_bytes};
  static constexpr int prefetch_bytes = Blocks::prefetch_bytes;

  template <int Rows>
  static JUNCO_INLINE void compute(GemmWalk& walk) {
    constexpr std::ptrdiff_t block_bytes = 2 * GemmArgs::float16_block;
    U16 sums[Rows][Vectors] = {};
    F32 totals[2 * Vectors][Rows];
    JUNCO_UNROLL
    for (int i = 0; i < 2 * Vectors * Rows; ++i) isolate(totals[i / Rows][i % Rows] = F32{});
    const std::byte* starts[Rows];
    walk.cursor.take(starts);
    const std::byte* panel = walk.args->panel + std::ptrdiff_t{2} * Vectors * vector_bytes;
    std::ptrdiff_t left = walk.args->rows.runs * walk.args->rows.run_bytes;
    std::ptrdiff_t left_in_block = block_bytes;
    walk.for_each_run(sums, [&](std::ptrdiff_t k, std::ptrdiff_t end) JUNCO_INLINE_LAMBDA {
      do {
        const std::ptrdiff_t bytes = min(end - k, left_in_block);
        Blocks::accumulate(sums, starts, k, k + bytes, panel, walk);
        k += bytes;
        left -= bytes;
        left_in_block -= bytes;
        if (left_in_block > 0 && left > 0) continue;
        move_to_totals(sums, totals);
        left_in_block = block_bytes;
      } while (k < end);
    });
    end_vectors(totals, *walk.args, walk.row);
  }

 private:
  template <int Rows>
  static JUNCO_INLINE void move_to_totals(U16 (&sums)[Rows][Vectors], F32 (*totals)[Rows]) {
    asm volatile("" : "+r"(totals) : : "memory");  // they must not compete for the registers
    JUNCO_UNROLL
    for (int i = 0; i < Rows * Vectors; ++i) {
      const std::ptrdiff_t r = i % Rows;
      const std::ptrdiff_t v = i / Rows;
      totals[2 * v][r] += Product::low_half(sums[r][v]);
      totals[2 * v + 1][r] += Product::high_half(sums[r][v]);
      isolate(sums[r][v] = U16{});
    }
  }

  /// Ends each vector of columns as a tile of its own.
  template <int Rows>
  static JUNCO_INLINE void end_vectors(const F32 (*totals)[Rows], GemmArgs args, std::int64_t row) {
    const std::byte* scales = args.panel;
    for (std::int64_t left = args.columns; left > 0; left -= lanes, ++totals) {
      const F32 bias =
          load<F32>(static_cast<const float*>(args.epilogue.bias) + args.first_channel);
      F32 sums[Rows][1];
      JUNCO_UNROLL
      for (int r = 0; r < Rows; ++r) sums[r][0] = mul_add((*totals)[r], load<F32>(scales), bias);
      args.columns = min<std::int64_t>(left, lanes);
      end_tile(sums, args, row);
      scales += vector_bytes;
      args.first_channel += lanes;
      args.destination.output += vector_bytes;
      if (args.destination.residual != nullptr) args.destination.residual += vector_bytes;
      args.residual_shape.columns -= lanes;
    }
  }
};

}  // namespace junco::kernels::JUNCO_ISA
