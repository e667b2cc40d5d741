#include "kernels/families/block_panels.hpp"
#include "kernels/families/family.hpp"
#include "kernels/families/streams.hpp"
#include "kernels/simd/parts.hpp"
#include "kernels/simd/small_products.hpp"

// Weights in blocks, times rows that are rounded to bytes. Each run of 32 products is summed
// exactly, in a sum that starts at minus the zero point times the sum of the row's bytes.

namespace junco::kernels::JUNCO_ISA {
namespace {

constexpr int rounded_vectors = BlockGemmArgs::rounded_vectors;
#if defined(__AVX2__) || defined(JUNCO_NEON)
constexpr int rounded_tile_rows = vector_bytes == 64 ? 6 : vector_bytes == 32 ? 5 : 4;
#else
constexpr int rounded_tile_rows = 2;  // unpacking is a small part of such slow products
#endif

/// What the kernel takes off each weight, and so off each zero point, to make it a signed byte.
template <int Bits>
constexpr int weight_shift = Bits == 8 && SmallSum::has_signed_weights ? 128 : 0;

/// The order of a RoundedRun's bytes.
template <int Bits>
struct FieldOrder {
  static constexpr int source(int i) {
    constexpr int fields = 8 / Bits;
    return i / (4 * fields) * (4 * fields) + i % 4 * fields + i / 4 % fields;
  }
};

/// Lane `i` of each piece combines all the lanes of `four[i]`.
template <class Combine>
JUNCO_INLINE I32 combine_across(const I32 (&four)[4], const Combine& combine) {
  const auto fold = [&](I32 a, I32 b) JUNCO_INLINE_LAMBDA {
    return combine(zip_pieces<0>(a, b), zip_pieces<1>(a, b));
  };
  I32 all = fold(fold(four[0], four[2]), fold(four[1], four[3]));
  if constexpr (pieces_per_vector > 2) all = combine(all, swap_pieces<2>(all));
  if constexpr (pieces_per_vector > 1) all = combine(all, swap_pieces<1>(all));
  return all;
}

/// Rounds up to four runs, which share the latencies of finding their ranges and their sums.
template <int Bits>
JUNCO_INLINE void round_runs(const float* input, std::int64_t count, bool has_zero_points,
                             RoundedRun* runs, float* remainders) {
  constexpr int vectors = RoundedRun::depth / lanes;
  constexpr std::int32_t infinity_bits = 0x7f800000;
  constexpr float least_range = 0x1p-119F;  // whose step is still a normal number
  const auto read = [&](int run, int v) JUNCO_INLINE_LAMBDA {
    const std::int64_t first = run * RoundedRun::depth + v * lanes;
    return first < count ? load_floats(input + first, count - first) : F32{};
  };
  I32 largest[4] = {};
  JUNCO_UNROLL
  for (int i = 0; i < 4 * vectors; ++i) {
    largest[i % 4] = max(largest[i % 4], bits_as<I32>(read(i % 4, i / 4)) & 0x7fffffff);
  }
  const I32 range_bits = combine_across(largest, [](I32 a, I32 b) { return max(a, b); });
  const F32 ranges = bits_as<F32>(max(range_bits, bits_as<I32>(splat<F32>(least_range))));
  const F32 factors = 127 / ranges;
  const F32 steps = ranges * (1.0F / 127);

  I32 parts[4] = {};
  JUNCO_UNROLL
  for (int run = 0; run < 4; ++run) {
    if (run * RoundedRun::depth >= count) break;
    F32 x[vectors];
    JUNCO_UNROLL
    for (int v = 0; v < vectors; ++v) {
      x[v] = read(run, v) * factors[run];
      const I32 rounded = round_to_int(x[v]);
      parts[run] = add_wrapping(parts[run], rounded);
      const std::int64_t first = run * RoundedRun::depth + v * lanes;
      if (remainders == nullptr || first >= count) continue;
      store_floats(remainders + first, (x[v] - convert<F32>(rounded)) * steps[run], count - first);
    }
    JUNCO_UNROLL
    for (int v = 0; v < vectors; v += 4) {
      const F32 four[4] = {x[v], x[v + 1], x[(v + 2) % vectors], x[(v + 3) % vectors]};
      const U8 bytes = round_to_bytes(four, splat<I16>(std::int16_t{128})) ^ 0x80;
      const U8 ordered = shuffle_by<FieldOrder<Bits>>(bytes, bytes);
      __builtin_memcpy(runs[run].numbers + v * lanes, &ordered,
                       min(vector_bytes, RoundedRun::depth));
    }
  }

  const I32 is_finite = range_bits < infinity_bits;
  const I32 sums =
      combine_across(parts, [](I32 a, I32 b) { return add_wrapping(a, b); }) & is_finite;
  // A block's own zero points are multiplied as halves of words.
  const I32 starts =
      has_zero_points ? -sums & 0xffff : sums * (weight_shift<Bits> - (1 << (Bits - 1)));
  const F32 scales = is_finite ? steps : splat<F32>(__builtin_nanf(""));
  const F32 totals = scales * convert<F32>(sums);
  JUNCO_UNROLL
  for (int run = 0; run < 4; ++run) {
    if (run * RoundedRun::depth >= count) break;
    runs[run].start = starts[run];
    runs[run].scale = scales[run];
    runs[run].sum = totals[run];
  }
}

template <int Bits>
void round_row(const RoundRowArgs& args) {
  constexpr std::int64_t together = 4 * RoundedRun::depth;
  const RoundRowArgs row = args;
  const auto round_from = [&](std::int64_t first, std::int64_t count) JUNCO_INLINE_LAMBDA {
    round_runs<Bits>(row.input + first, count, row.has_zero_points,
                     row.runs + first / RoundedRun::depth,
                     row.remainders ? row.remainders + first : nullptr);
  };
  std::int64_t first = 0;
  for (; first + together <= row.count; first += together) round_from(first, together);
  if (first < row.count) round_from(first, row.count - first);
}

template <int Rows>
using RunSums = SmallSum[Rows][rounded_vectors];

/// Adds a run's products. It takes `Width` bits of each number, from bit `Skip` up.
template <int Bits, int Width, int Skip, int Rows, int Word = 0>
JUNCO_INLINE void add_run(RunSums<Rows>& sums, const std::byte* words,
                          const RoundedRun* const (&runs)[Rows]) {
  constexpr int fields = 8 / Bits;
  I32 weights[rounded_vectors];
  JUNCO_UNROLL
  for (int v = 0; v < rounded_vectors; ++v) {
    const auto word = load<U32>(words + (Word / fields * rounded_vectors + v) * vector_bytes);
    const U32 field = word >> (Word % fields * Bits + Skip) & ((1U << Width) - 1) * 0x01010101U;
    weights[v] = bits_as<I32>(field ^ weight_shift<Bits> * 0x01010101U);
  }
  JUNCO_UNROLL
  for (int r = 0; r < Rows; ++r) {
    JUNCO_UNROLL
    for (int v = 0; v < rounded_vectors; ++v) {
      sums[r][v].template add<Word>(weights[v], runs[r]->numbers);
    }
  }
  if constexpr (Word + 1 < RoundedRun::depth / 4) {
    add_run<Bits, Width, Skip, Rows, Word + 1>(sums, words, runs);
  }
}

/// Calls `body(row, vector)` for each vector of a tile.
template <int Rows, class Body>
JUNCO_INLINE void for_each_sum(const Body& body) {
  JUNCO_UNROLL
  for (int i = 0; i < Rows * rounded_vectors; ++i) body(i / rounded_vectors, i % rounded_vectors);
}

/// Calls `finish(row, vector, sum)` with the run's sums, each from `start(row, vector)` on.
template <int Bits, int Width, int Skip, int Rows, class Start, class Finish>
JUNCO_INLINE void sum_run(const std::byte* words, const RoundedRun* const (&runs)[Rows],
                          const Start& start, const Finish& finish) {
  RunSums<Rows> sums;
  for_each_sum<Rows>([&](int r, int v) JUNCO_INLINE_LAMBDA { sums[r][v].begin(start(r, v)); });
  add_run<Bits, Width, Skip>(sums, words, runs);
  for_each_sum<Rows>([&](int r, int v)
                         JUNCO_INLINE_LAMBDA { finish(r, v, sums[r][v].total(start(r, v))); });
}

/// `IsPlain` says that the layout has neither zero points nor offsets.
template <int Bits, bool IsPlain, int Rows>
__attribute__((noinline)) void rounded_tile(const BlockGemmArgs& args, const std::byte* panel,
                                            std::int64_t column, const BlockRow* rows) {
  BlockLayout layout = args.layout;
  if (IsPlain) layout.has_zero_points = layout.has_offsets = false;
  PanelReader<rounded_vectors> reader(layout, panel);
  F32 totals[Rows][rounded_vectors] = {};
  for (std::int64_t index = 0; index < layout.depth / RoundedRun::depth; ++index) {
    reader.begin_run(RoundedRun::depth);
    const std::byte* words = reader.template take_words<Bits>();
    const RoundedRun* runs[Rows];
    JUNCO_UNROLL
    for (int r = 0; r < Rows; ++r) {
      runs[r] = reinterpret_cast<const RoundedRun*>(rows[r].input) + index;
    }
    const F32 scales[rounded_vectors] = {reader.scale(0), reader.scale(1)};
    const auto zero_point_term = [&](int r, int v) JUNCO_INLINE_LAMBDA {
      const auto start = splat<I32>(runs[r]->start);
      if (!layout.has_zero_points) return start;
      return multiply_halves(reader.zero_point(v) - weight_shift<Bits>, start);
    };
    const auto add_to_total = [&](int r, int v, I32 sum) JUNCO_INLINE_LAMBDA {
      totals[r][v] =
          mul_add(convert<F32>(sum) * scales[v], splat<F32>(runs[r]->scale), totals[r][v]);
    };
    if constexpr (Bits <= SmallSum::weight_bits) {
      sum_run<Bits, Bits, 0>(words, runs, zero_point_term, add_to_total);
    } else {
      I32 high[Rows][rounded_vectors];
      sum_run<Bits, 4, 4>(
          words, runs, [](int, int) { return I32{}; },
          [&](int r, int v, I32 sum) JUNCO_INLINE_LAMBDA { high[r][v] = sum * 16; });
      sum_run<Bits, 4, 0>(words, runs, zero_point_term,
                          [&](int r, int v, I32 sum)
                              JUNCO_INLINE_LAMBDA { add_to_total(r, v, sum + high[r][v]); });
    }
    if (!layout.has_offsets) continue;
    for_each_sum<Rows>([&](int r, int v) JUNCO_INLINE_LAMBDA {
      totals[r][v] = mul_add(reader.offset(v), splat<F32>(runs[r]->sum), totals[r][v]);
    });
  }
  const std::int64_t count = args.end_column - column;
  for_each_sum<Rows>([&](int r, int v) JUNCO_INLINE_LAMBDA {
    if (v * lanes >= count) return;
    float* to = rows[r].output + column + v * lanes;
    const F32 rest =
        rows[r].is_remainder ? load_floats(to, count - v * lanes) : reader.bias(panel, v);
    store_floats(to, totals[r][v] + rest, count - v * lanes);
  });
}

template <int Bits>
void multiply_rounded(const BlockGemmArgs& args) {
  const bool is_plain = !args.layout.has_zero_points && !args.layout.has_offsets;
  for_each_block_panel<rounded_vectors>(args, [&](const std::byte* panel, std::int64_t column) {
    for_each_row_tile<rounded_tile_rows>(args, [&]<int Rows>(const BlockRow* rows) {
      // Only the commonest weights repay tiles of their own.
      if (Bits == 4 && is_plain)
        return rounded_tile<Bits, Bits == 4, Rows>(args, panel, column, rows);
      rounded_tile<Bits, false, Rows>(args, panel, column, rows);
    });
  });
}

template <int Bits>
void add_rounded(Registry& registry, const char* name) {
  add_kernel(registry, name, DType::i8, round_row<Bits>);
  add_kernel(registry, name, DType::i8, multiply_rounded<Bits>, rounded_tile_rows);
}

}  // namespace

void add_block_bytes(Registry& registry) {
  add_rounded<2>(registry, "bits2");
  add_rounded<4>(registry, "bits4");
  add_rounded<8>(registry, "bits8");
}

}  // namespace junco::kernels::JUNCO_ISA
