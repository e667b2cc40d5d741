#include "kernels/families/dots.hpp"
#include "kernels/families/family.hpp"
#include "kernels/families/gemm_rows.hpp"
#include "kernels/simd/parts.hpp"

// What a GEMM needs done to its left matrix.

namespace junco::kernels::JUNCO_ISA {
namespace {

#if !JUNCO_HAS_BYTE_DOT

void pack_int16_input(const PackInputArgs& args) {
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

#else

template <Halves (*Narrow)(F32)>
void pack_float_input(const PackInputArgs& args) {
  for_each_part(args.count, [from = args.input, to = args.output]<int Vectors>(
                                std::int64_t i, std::ptrdiff_t n) JUNCO_INLINE_LAMBDA {
    JUNCO_UNROLL
    for (int v = 0; v < Vectors; ++v, i += lanes) {
      const Halves narrow = Narrow(load_floats(from + 4 * i, n / Vectors));
      n >= lanes ? store(to + 2 * i, narrow) : copy_short(to + 2 * i, &narrow, 2 * n);
    }
  });
}

void pack_int8_input(const PackInputArgs& args) {
  const auto [input, output, count, format] = args;
  std::int64_t i = 0;
  for (; i + vector_bytes <= count; i += vector_bytes) {
    store(output + i, load<U8>(input + i) ^ format.flip);
  }
  const U8 rest = load_first_bytes(input + i, count - i) ^ format.flip;
  copy_short(output + i, &rest, count - i);
}

/// Lane `i` of the result is the sum of the `i`th of `Count` vectors that `next` gives in turn.
/// With fewer vectors than lanes, each is left with several adjacent lanes.
template <int Count, class Next>
JUNCO_INLINE U32 sum_each(const Next& next) {
  if constexpr (Count == 1) {
    return next();
  } else {
    const U32 first = sum_each<Count / 2>(next);
    return add_pairs(first, sum_each<Count / 2>(next));
  }
}

void row_sum(const RowSumArgs& args) {
  const GemmRows rows = args.rows;
  const auto ones = splat<I32>(Int8Dot::byte_spread);
  const auto sum_words = [&](I32 sums, U8 bytes) JUNCO_INLINE_LAMBDA {
    return dot_bytes(sums, bits_as<I32>(bytes), ones);
  };
  const std::ptrdiff_t whole = (rows.run_bytes - 1) / vector_bytes * vector_bytes;
  RowCursor cursor(rows);
  for (std::int64_t row = 0; row < rows.count; row += lanes) {
    const std::int64_t count = min<std::int64_t>(rows.count - row, lanes);
    const std::byte* starts[lanes];
    if (count == lanes) {
      cursor.take(starts);
    } else {
      for (int r = 0; r < lanes; ++r) starts[r] = r < count ? cursor.next() : starts[0];
    }
    I32 sums[lanes] = {};
    for (std::int64_t run = 0; run < rows.runs; ++run) {
      const std::ptrdiff_t last = rows.run_offsets[run] + whole;
      for (std::ptrdiff_t k = last - whole; k < last; k += vector_bytes) {
        JUNCO_UNROLL
        for (int r = 0; r < lanes; ++r) sums[r] = sum_words(sums[r], load<U8>(starts[r] + k));
      }
      JUNCO_UNROLL
      for (int r = 0; r < lanes; ++r) {
        sums[r] = sum_words(sums[r], load_first_bytes(starts[r] + last, rows.run_bytes - whole));
      }
    }
    const I32* next = sums;
    const U32 totals = sum_each<lanes>([&]() JUNCO_INLINE_LAMBDA { return bits_as<U32>(*next++); });
    const U32 terms = totals * static_cast<std::uint32_t>(args.factor);
    store_floats(args.terms + row, bits_as<F32>(terms), count);
  }
}

#endif

}  // namespace

void add_gemm_input(Registry& registry) {
#if JUNCO_HAS_BYTE_DOT
  add_kernel(registry, "bytes", Int8Dot::dtype, pack_int8_input);
  add_kernel(registry, "bytes", Int8Dot::dtype, row_sum);
#else
  add_kernel(registry, "bytes", DType::i16, pack_int16_input);
#endif
#if JUNCO_HAS_BYTE_DOT && defined(JUNCO_NEON)
  add_kernel(registry, "floats", DType::f16, pack_float_input<to_float16>);
#endif
#if JUNCO_HAS_BFLOAT16
  if (host_has(Extra::bfloat16)) {
    add_kernel(registry, "floats", DType::bf16, pack_float_input<narrow_to_bfloat16>);
  }
#endif
}

}  // namespace junco::kernels::JUNCO_ISA
