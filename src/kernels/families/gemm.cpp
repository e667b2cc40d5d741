#include "kernels/gemm.hpp"

#include "kernels/families/dots.hpp"
#include "kernels/families/epilogue.hpp"
#include "kernels/families/family.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

/// Walks the starts of the rows.
class RowCursor {
 public:
  explicit RowCursor(const GemmRows& rows) : rows_(rows), line_(rows.data) {}

  /// The next `count` rows; the rest of `starts` repeats the last.
  template <int Rows>
  JUNCO_INLINE void take(const std::byte* (&starts)[Rows], std::int64_t count) {
    const std::ptrdiff_t step = rows_.step;
    if (count == Rows && x_ + Rows <= rows_.width) {
      JUNCO_UNROLL
      for (int r = 0; r < Rows; ++r) starts[r] = line_ + (x_ + r) * step;
      x_ += Rows;
      return;
    }
    JUNCO_UNROLL
    for (int r = 0; r < Rows; ++r) starts[r] = r == 0 || r < count ? next() : starts[r - 1];
  }

  JUNCO_INLINE const std::byte* next() {
    if (x_ == rows_.width) {
      x_ = 0;
      line_ += rows_.line_step;
    }
    return line_ + x_++ * rows_.step;
  }

 private:
  const GemmRows& rows_;
  const std::byte* line_;
  std::int64_t x_ = 0;
};

template <class Dot, int Rows, int Vectors>
JUNCO_INLINE void accumulate(typename Dot::Sum (&sums)[Rows][Vectors],
                             const std::byte* const (&starts)[Rows], const GemmArgs& args) {
  using Sum = typename Dot::Sum;
  const std::byte* panel = args.panel;
  const std::ptrdiff_t* run = args.rows.run_offsets;
  const std::ptrdiff_t* const last_run = run + args.rows.runs;
  do {
    std::ptrdiff_t k = *run;
    const std::ptrdiff_t end = k + args.rows.run_bytes;
    do {
      Sum weights[Vectors];
      JUNCO_UNROLL
      for (int v = 0; v < Vectors; ++v, panel += vector_bytes) weights[v] = load<Sum>(panel);
      JUNCO_UNROLL
      for (int r = 0; r < Rows; ++r) {
        const auto word = splat<Sum>(load<typename Dot::Word>(starts[r] + k));
        JUNCO_UNROLL
        for (int v = 0; v < Vectors; ++v) sums[r][v] = Dot::step(sums[r][v], word, weights[v]);
      }
      k += 4;
    } while (k < end);
  } while (++run != last_run);
}

template <int Rows, int Vectors>
JUNCO_INLINE void add_row_terms(I32 (&sums)[Rows][Vectors], const std::int32_t* terms,
                                std::int64_t count) {
  JUNCO_UNROLL
  for (int r = 0; r < Rows; ++r) {
    const auto term = splat<U32>(static_cast<std::uint32_t>(terms[r < count ? r : 0]));
    JUNCO_UNROLL
    for (int v = 0; v < Vectors; ++v) sums[r][v] = bits_as<I32>(bits_as<U32>(sums[r][v]) + term);
  }
}

template <class Dot, int Rows, int Vectors>
JUNCO_INLINE void tile(const GemmArgs& args, const typename Dot::Writer& writer, RowCursor& cursor,
                       std::int64_t row, std::int64_t count) {
  const std::byte* starts[Rows];
  cursor.take(starts, count);
  typename Dot::Sum sums[Rows][Vectors];
  start_tile(sums, args.epilogue, args.first_channel);
  accumulate<Dot>(sums, starts, args);
  if constexpr (Dot::dtype == DType::u8) {
    if (args.row_terms != nullptr) add_row_terms(sums, args.row_terms + row, count);
  }
  finish_tile(sums, args.epilogue, writer, args.destination,
              {row * args.destination.row_stride, args.first_channel, count, args.columns});
}

/// Every tile adds a row's products in the same order, so a result does not depend on how the rows
/// were shared out.
template <class Dot, int Rows, int Vectors>
void gemm(const GemmArgs& args) {
  const typename Dot::Writer writer(args.epilogue.format);
  RowCursor cursor(args.rows);
  const std::int64_t rows = args.rows.count;
  std::int64_t row = 0;
  for (; row + Rows <= rows; row += Rows) tile<Dot, Rows, Vectors>(args, writer, cursor, row, Rows);
  for (; row + 1 < rows; row += Rows / 2) {
    const std::int64_t count = min<std::int64_t>(rows - row, Rows / 2);
    tile<Dot, Rows / 2, Vectors>(args, writer, cursor, row, count);
  }
  if (row < rows) tile<Dot, 1, Vectors>(args, writer, cursor, row, 1);
}

/// A tile's sums fill three quarters of the registers. More than 8 rows would run out of pointers.
template <class Dot, int Vectors>
void add_tile(Registry& registry, const char* variant) {
  constexpr int fitting = vector_registers * 3 / 4 / Vectors;
  constexpr int rows = fitting < 8 ? fitting : 8;
  if constexpr (rows >= 6)
    add_kernel(registry, variant, Dot::dtype, gemm<Dot, rows, Vectors>, rows);
}

void stage_halves(const StageArgs& args) {
  constexpr std::ptrdiff_t step = vector_bytes / 2;
  const auto [input, output, count, format] = args;
  const auto flip = splat<I16>(std::int16_t{format.flip});
  const auto zero_point = splat<I16>(std::int16_t{format.zero_point});
  if (count < step) {
    const U8 bytes = load_first_bytes(input, count);
    const I16 halves = (load_widened_to_halves(&bytes) ^ flip) - zero_point;
    return copy_short(output, &halves, count * 2);
  }
  for (std::int64_t i = 0; i + step < count; i += step) {
    store(output + 2 * i, (load_widened_to_halves(input + i) ^ flip) - zero_point);
  }
  const std::int64_t last = count - step;
  store(output + 2 * last, (load_widened_to_halves(input + last) ^ flip) - zero_point);
}

#if JUNCO_HAS_BYTE_DOT

void stage_bytes(const StageArgs& args) {
  const auto [input, output, count, format] = args;
  std::int64_t i = 0;
  for (; i + vector_bytes <= count; i += vector_bytes) {
    store(output + i, load<U8>(input + i) ^ format.flip);
  }
  const U8 rest = load_first_bytes(input + i, count - i) ^ format.flip;
  copy_short(output + i, &rest, count - i);
}

void row_sum(const RowSumArgs& args) {
  const GemmRows rows = args.rows;
  const std::ptrdiff_t whole = (rows.run_bytes - 1) / vector_bytes * vector_bytes;
  const auto ones = splat<I32>(BytesDot::byte_spread);
  RowCursor cursor(rows);
  for (std::int64_t row = 0; row < rows.count; ++row) {
    const std::byte* start = cursor.next();
    I32 sums{};
    for (std::int64_t run = 0; run < rows.runs; ++run) {
      const std::byte* from = start + rows.run_offsets[run];
      for (std::ptrdiff_t k = 0; k < whole; k += vector_bytes) {
        sums = dot_bytes(sums, load<I32>(from + k), ones);
      }
      const U8 rest = load_first_bytes(from + whole, rows.run_bytes - whole);
      sums = dot_bytes(sums, bits_as<I32>(rest), ones);
    }
    args.terms[row] = static_cast<std::int32_t>(sum_of_lanes(bits_as<U32>(sums)) * args.factor);
  }
}

#endif

}  // namespace

void add_gemm(Registry& registry) {
  for_each_dot([&]<class Dot>(Dot) {
    add_tile<Dot, 1>(registry, "v1");
    add_tile<Dot, 2>(registry, "v2");
    add_tile<Dot, 3>(registry, "v3");
    add_tile<Dot, 4>(registry, "v4");
  });
  add_kernel(registry, "bytes", DType::i16, stage_halves);
#if JUNCO_HAS_BYTE_DOT
  add_kernel(registry, "bytes", DType::u8, stage_bytes);
  add_kernel(registry, "bytes", DType::u8, row_sum);
#endif
}

}  // namespace junco::kernels::JUNCO_ISA
