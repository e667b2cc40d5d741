#pragma once

#include "kernels/families/gemm_end.hpp"
#include "kernels/families/gemm_rows.hpp"

// What every kind of GEMM tile shares: the way down the rows, and how their sums start.

namespace junco::kernels::JUNCO_ISA {

/// How a tile gets `Weights` from a panel that holds them as they are multiplied.
struct PlainPanel {
  template <class Weights>
  static constexpr std::ptrdiff_t bytes = sizeof(Weights);

  template <class Weights>
  static JUNCO_INLINE Weights read(const std::byte* from) {
    return load<Weights>(from);
  }
};

class GemmWalk {
 public:
  /// A tile calls `prefetch` once for every `prefetch_bytes` of the panel that it reads, if ever.
  JUNCO_INLINE GemmWalk(const GemmArgs& given, int tile_rows, int prefetch_bytes)
      : args(&given), cursor(given.rows) {
    if (prefetch_bytes == 0 || given.next_panel == nullptr) return;
    // Spread evenly over all the tiles, at up to a cache line for each call.
    const auto tiles =
        static_cast<std::uint32_t>(max<std::int64_t>(given.rows.count / tile_rows, 1));
    ahead_ = given.next_panel;
    ahead_step_ = min<std::ptrdiff_t>((prefetch_bytes + tiles - 1) / tiles, 64);
  }

  JUNCO_INLINE void prefetch() { __builtin_prefetch(ahead_ += ahead_step_, 0, 2); }

  /// Floats or int32, from the panel's first column.
  JUNCO_INLINE const float* bias() const {
    return static_cast<const float*>(args->epilogue.bias) + args->first_channel;
  }

  template <DType Word, class Sum, int Rows, int Vectors>
  JUNCO_INLINE void add_row_terms(Sum (&sums)[Rows][Vectors]) const {
    if constexpr (Word == DType::u8 || Word == DType::i8) {
      if (args->row_terms == nullptr) return;
      JUNCO_UNROLL
      for (int i = 0; i < Rows * Vectors; ++i) {
        Sum& sum = sums[i / Vectors][i % Vectors];
        sum = add_wrapping(sum, splat<I32>(args->row_terms[row + i / Vectors]));
      }
    }
  }

  template <DType Word, class Sum, int Rows, int Vectors>
  JUNCO_INLINE void start(Sum (&sums)[Rows][Vectors]) const {
    JUNCO_UNROLL
    for (int i = 0; i < Rows * Vectors; ++i) {
      sums[i / Vectors][i % Vectors] = load<Sum>(bias() + i % Vectors * lanes);
    }
    add_row_terms<Word>(sums);
  }

  /// Calls `multiply(begin, end)` with the offsets in a row of each run.
  template <class Sum, int Rows, int Vectors, class Multiply>
  JUNCO_INLINE void for_each_run(Sum (&sums)[Rows][Vectors], const Multiply& multiply) {
    const auto isolate_sums = [&]() JUNCO_INLINE_LAMBDA {
      JUNCO_UNROLL
      for (int i = 0; i < Rows * Vectors; ++i) isolate(sums[i / Vectors][i % Vectors]);
    };
    isolate_sums();
    const GemmRows& rows = args->rows;
    const std::ptrdiff_t* run = rows.run_offsets;
    const std::ptrdiff_t* const last_run = run + rows.runs;
    do {
      multiply(*run, *run + rows.run_bytes);
    } while (++run != last_run);
    isolate_sums();
    // Else the epilogue's constants are loaded once for all tiles, and push weights out of
    // registers.
    asm volatile("" : "+r"(args));
  }

  const GemmArgs* args;
  RowCursor cursor;
  std::int64_t row = 0;  ///< the tile's first

 protected:
  const std::byte* ahead_ = args->panel;
  std::ptrdiff_t ahead_step_ = 0;
};

/// Tiles of every height add a row's products in the same order, so a result does not depend on how
/// the rows were shared out.
template <class Tile>
void multiply_in_tiles(const GemmArgs& args) {
  GemmWalk walk(args, Tile::most_rows, Tile::prefetch_bytes);
  const auto tile = [&]<int Rows>() JUNCO_INLINE_LAMBDA {
    Tile::template compute<Rows>(walk);
    walk.row += Rows;
  };
  while (walk.row + Tile::most_rows <= args.rows.count) tile.template operator()<Tile::most_rows>();
  const std::int64_t rest = args.rows.count - walk.row;
  if ((rest & 4) != 0) tile.template operator()<4>();
  if ((rest & 2) != 0) tile.template operator()<2>();
  if ((rest & 1) != 0) tile.template operator()<1>();
}

}  // namespace junco::kernels::JUNCO_ISA
