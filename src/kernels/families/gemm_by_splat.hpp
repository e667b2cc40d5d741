#pragma once

#include "kernels/families/gemm_walk.hpp"

namespace junco::kernels::JUNCO_ISA {

/// A GEMM tile that repeats each word of a row across a vector. The panel's rows are `Vectors`
/// vectors, each of `Words` words of depth.
template <class Dot, int Vectors, int Words, class Panel = PlainPanel>
class SplatTile {
  using Sum = typename Dot::Sum;
  static constexpr std::ptrdiff_t weights_bytes = Panel::template bytes<Sum>;

 public:
  static constexpr DType dtype = Dot::dtype;
  /// A tile's sums fill three quarters of the registers. More than 8 rows would run out of
  /// pointers.
  static constexpr int fitting_rows = vector_registers * 3 / 4 / Vectors;
  static constexpr int most_rows = fitting_rows < 8 ? fitting_rows : 8;
  static constexpr GemmDescriptor descriptor = {.rows = most_rows,
                                                .columns = lanes / Words * Vectors,
                                                .vector_columns = lanes,
                                                .chunk_bytes = 4 * Words,
                                                .is_paired = Words == 2};
  /// A narrow tile has no load to spare, and is seldom deep.
  static constexpr int prefetch_bytes = Vectors > 1 && Words == 1 ? Vectors* weights_bytes : 0;

  template <int Rows, class Walk>
  static JUNCO_INLINE void compute(Walk& walk) {
    Sum sums[Rows][result_vectors];
    if constexpr (Words == 1) {
      walk.template start<dtype>(sums);
      accumulate(sums, walk);
    } else {
      Sum halves[Rows][Vectors] = {};
      accumulate(halves, walk);
      walk.template start<dtype>(sums);
      JUNCO_UNROLL
      for (int i = 0; i < Rows * result_vectors; ++i) {
        const int r = i / result_vectors;
        const int v = i % result_vectors;
        const Sum joined = add_pairs(halves[r][2 * v], halves[r][min(2 * v + 1, Vectors - 1)]);
        sums[r][v] = add_wrapping(sums[r][v], joined);
      }
    }
    end_tile(sums, *walk.args, walk.row);
  }

 private:
  static constexpr int result_vectors = (Vectors + Words - 1) / Words;
  static constexpr std::ptrdiff_t step_bytes = std::ptrdiff_t{4} * Words;

  template <int Rows, class Read>
  static JUNCO_INLINE void step(Sum (&sums)[Rows][Vectors], const std::byte*& panel,
                                const Read& read) {
    Sum weights[Vectors];
    JUNCO_UNROLL
    for (int v = 0; v < Vectors; ++v, panel += weights_bytes) {
      weights[v] = Panel::template read<Sum>(panel);
    }
    JUNCO_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const Sum words = read(r);
      JUNCO_UNROLL
      for (int v = 0; v < Vectors; ++v) sums[r][v] = Dot::step(sums[r][v], words, weights[v]);
    }
  }

  /// Repeats the bytes of a `Read` as a pair of words, with zero for what it lacks.
  template <class Read>
  static JUNCO_INLINE Sum splat_pair(const std::byte* from) {
    return bits_as<Sum>(splat<Vec<std::uint64_t>>(std::uint64_t{load<Read>(from)}));
  }

  template <int Rows, class Walk>
  static JUNCO_INLINE void accumulate(Sum (&sums)[Rows][Vectors], Walk& walk) {
    const std::byte* starts[Rows];
    walk.cursor.take(starts);
    const std::byte* panel = walk.args->panel;
    walk.for_each_run(sums, [&](std::ptrdiff_t k, std::ptrdiff_t end) JUNCO_INLINE_LAMBDA {
      if constexpr (Words == 1) {
        do {
          step(sums, panel, [&](int r) JUNCO_INLINE_LAMBDA {
            return splat<Sum>(load<typename Dot::Word>(starts[r] + k));
          });
          if constexpr (prefetch_bytes > 0) walk.prefetch();
        } while ((k += step_bytes) < end);
      } else {
        for (; k + 4 < end; k += step_bytes) {
          step(sums, panel,
               [&](int r) JUNCO_INLINE_LAMBDA { return splat_pair<std::uint64_t>(starts[r] + k); });
        }
        if (k >= end) return;
        step(sums, panel,
             [&](int r) JUNCO_INLINE_LAMBDA { return splat_pair<std::uint32_t>(starts[r] + k); });
      }
    });
  }
};

}  // namespace junco::kernels::JUNCO_ISA
