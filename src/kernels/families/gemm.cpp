#include "kernels/gemm.hpp"

#include "kernels/families/dots.hpp"
#include "kernels/families/family.hpp"
#include "kernels/families/gemm_end.hpp"
#include "kernels/families/gemm_rows.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

/// Multiplies by a panel whose rows are `Vectors` vectors, each of `Words` words of depth.
///
/// Every tile adds a row's products in the same order, so a result does not depend on how the rows
/// were shared out.
template <class Dot, int Vectors, int Words>
class Gemm {
 public:
  /// A tile's sums fill three quarters of the registers. More than 8 rows would run out of
  /// pointers.
  static constexpr int fitting_rows = vector_registers * 3 / 4 / Vectors;
  static constexpr int most_rows = fitting_rows < 8 ? fitting_rows : 8;

  static void run(const GemmArgs& args) {
    Gemm gemm(args);
    while (gemm.row_ + most_rows <= args.rows.count) gemm.tile<most_rows>();
    const std::int64_t rest = args.rows.count - gemm.row_;
    if ((rest & 4) != 0) gemm.tile<4>();
    if ((rest & 2) != 0) gemm.tile<2>();
    if ((rest & 1) != 0) gemm.tile<1>();
  }

 private:
  using Sum = typename Dot::Sum;
  static constexpr int result_vectors = (Vectors + Words - 1) / Words;
  static constexpr std::ptrdiff_t step_bytes = std::ptrdiff_t{4} * Words;
  /// A narrow tile has no load to spare, and is seldom deep.
  static constexpr bool prefetches = Vectors > 1 && Words == 1;

  JUNCO_INLINE explicit Gemm(const GemmArgs& args) : args_(&args), cursor_(args.rows) {
    if (!prefetches || args.next_panel == nullptr) return;
    // Spread evenly over all the tiles, at up to a cache line for each word.
    const auto tiles =
        static_cast<std::uint32_t>(max<std::int64_t>(args.rows.count / most_rows, 1));
    ahead_ = args.next_panel;
    ahead_step_ = min<std::ptrdiff_t>((Vectors * vector_bytes + tiles - 1) / tiles, 64);
  }

  template <int Rows, class Read>
  static JUNCO_INLINE void step(Sum (&sums)[Rows][Vectors], const std::byte*& panel,
                                const Read& read) {
    Sum weights[Vectors];
    JUNCO_UNROLL
    for (int v = 0; v < Vectors; ++v, panel += vector_bytes) weights[v] = load<Sum>(panel);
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

  template <int Rows>
  JUNCO_INLINE void accumulate(Sum (&sums)[Rows][Vectors]) {
    const std::byte* starts[Rows];
    cursor_.take(starts);
    const auto isolate_sums = [&]() JUNCO_INLINE_LAMBDA {
      JUNCO_UNROLL
      for (int i = 0; i < Rows * Vectors; ++i) isolate(sums[i / Vectors][i % Vectors]);
    };
    isolate_sums();
    const GemmRows& rows = args_->rows;
    const std::byte* panel = args_->panel;
    const std::ptrdiff_t* run = rows.run_offsets;
    const std::ptrdiff_t* const last_run = run + rows.runs;
    do {
      std::ptrdiff_t k = *run;
      const std::ptrdiff_t end = k + rows.run_bytes;
      if constexpr (Words == 1) {
        do {
          step(sums, panel, [&](int r) JUNCO_INLINE_LAMBDA {
            return splat<Sum>(load<typename Dot::Word>(starts[r] + k));
          });
          if constexpr (prefetches) __builtin_prefetch(ahead_ += ahead_step_, 0, 2);
        } while ((k += step_bytes) < end);
      } else {
        for (; k + 4 < end; k += step_bytes) {
          step(sums, panel,
               [&](int r) JUNCO_INLINE_LAMBDA { return splat_pair<std::uint64_t>(starts[r] + k); });
        }
        if (k >= end) continue;
        step(sums, panel,
             [&](int r) JUNCO_INLINE_LAMBDA { return splat_pair<std::uint32_t>(starts[r] + k); });
      }
    } while (++run != last_run);
    isolate_sums();
    // Else the epilogue's constants are loaded once for all tiles, and push weights out of
    // registers.
    asm volatile("" : "+r"(args_));
  }

  template <int Rows>
  JUNCO_INLINE void start(Sum (&sums)[Rows][result_vectors]) const {
    const float* bias = static_cast<const float*>(args_->epilogue.bias) + args_->first_channel;
    JUNCO_UNROLL
    for (int i = 0; i < Rows * result_vectors; ++i) {
      const int v = i % result_vectors;
      sums[i / result_vectors][v] = load<Sum>(bias + v * lanes);
    }
    if constexpr (Dot::dtype == DType::u8) {
      if (args_->row_terms == nullptr) return;
      JUNCO_UNROLL
      for (int i = 0; i < Rows * result_vectors; ++i) {
        Sum& sum = sums[i / result_vectors][i % result_vectors];
        sum = add_wrapping(sum, splat<I32>(args_->row_terms[row_ + i / result_vectors]));
      }
    }
  }

  template <int Rows>
  JUNCO_INLINE void tile() {
    Sum sums[Rows][result_vectors];
    if constexpr (Words == 1) {
      start(sums);
      accumulate(sums);
    } else {
      Sum halves[Rows][Vectors] = {};
      accumulate(halves);
      start(sums);
      JUNCO_UNROLL
      for (int i = 0; i < Rows * result_vectors; ++i) {
        const int r = i / result_vectors;
        const int v = i % result_vectors;
        const Sum joined = add_pairs(halves[r][2 * v], halves[r][min(2 * v + 1, Vectors - 1)]);
        sums[r][v] = add_wrapping(sums[r][v], joined);
      }
    }
    end_tile(sums, *args_, row_);
    row_ += Rows;
  }

  const GemmArgs* args_;
  RowCursor cursor_;
  std::int64_t row_ = 0;
  const std::byte* ahead_ = args_->panel;
  std::ptrdiff_t ahead_step_ = 0;
};

template <class Dot, int Vectors, int Words>
void add_tile(Registry& registry, const char* variant) {
  using Tile = Gemm<Dot, Vectors, Words>;
  if constexpr (Tile::most_rows >= 6) {
    add_kernel(registry, variant, Dot::dtype, Tile::run, Tile::most_rows);
  }
}

}  // namespace

void add_gemm(Registry& registry) {
  for_each_dot([&]<class Dot>(Dot) {
    add_tile<Dot, 1, 1>(registry, "v1");
    add_tile<Dot, 2, 1>(registry, "v2");
    add_tile<Dot, 3, 1>(registry, "v3");
    add_tile<Dot, 4, 1>(registry, "v4");
    add_tile<Dot, 1, 2>(registry, "h1");
    add_tile<Dot, 3, 2>(registry, "h3");
  });
}

}  // namespace junco::kernels::JUNCO_ISA
