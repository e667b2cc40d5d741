#include "kernels/families/block_panels.hpp"
#include "kernels/families/family.hpp"
#include "kernels/families/streams.hpp"
#include "kernels/simd/small_products.hpp"

// Weights in blocks, times rows that are rounded to bytes. Each run of 32 products is summed
// exactly, in a sum that starts at minus the zero point times the sum of the row's bytes.

namespace junco::kernels::JUNCO_ISA {
namespace {

constexpr int rounded_vectors = BlockGemmArgs::rounded_vectors;
constexpr int rounded_tile_rows = vector_bytes == 64 ? 6 : 4;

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

template <int Bits>
JUNCO_INLINE void round_run(const float* input, std::int64_t count, bool has_zero_points,
                            RoundedRun& run) {
  constexpr int vectors = RoundedRun::depth / lanes;
  constexpr std::int32_t infinity_bits = 0x7f800000;
  constexpr float least_range = 0x1p-119F;  // whose step is still a normal number
  F32 x[vectors];
  I32 largest{};
  JUNCO_UNROLL
  for (int v = 0; v < vectors; ++v) {
    x[v] = count > v * lanes ? load_floats(input + v * lanes, count - v * lanes) : F32{};
    largest = max(largest, bits_as<I32>(x[v]) & 0x7fffffff);
  }
  const std::int32_t range_bits = max_of_lanes(largest);
  if (range_bits >= infinity_bits) {
    run = {.numbers = {}, .start = 0, .scale = __builtin_nanf(""), .sum = 0};
    return;
  }
  const float range = max(bits_as<float>(range_bits), least_range);
  const float factor = 127 / range;
  I32 sums{};
  JUNCO_UNROLL
  for (int v = 0; v < vectors; ++v) sums += round_to_int(x[v] *= factor);
  JUNCO_UNROLL
  for (int v = 0; v < vectors; v += 4) {
    const F32 four[4] = {x[v], x[v + 1], x[(v + 2) % vectors], x[(v + 3) % vectors]};
    const U8 bytes = round_to_bytes(four, splat<I16>(std::int16_t{128})) ^ 0x80;
    const U8 ordered = shuffle_by<FieldOrder<Bits>>(bytes, bytes);
    __builtin_memcpy(run.numbers + v * lanes, &ordered, min(vector_bytes, RoundedRun::depth));
  }
  const std::int32_t sum = sum_of_lanes(sums);
  // A block's own zero points are multiplied as halves of words.
  run.start = has_zero_points ? -sum & 0xffff : -sum * ((1 << (Bits - 1)) - weight_shift<Bits>);
  run.scale = range * (1.0F / 127);
  run.sum = run.scale * static_cast<float>(sum);
}

template <int Bits>
void round_row(const RoundRowArgs& args) {
  const auto [input, count, runs, has_zero_points] = args;
  std::int64_t i = 0;
  for (; i + RoundedRun::depth <= count; i += RoundedRun::depth) {
    round_run<Bits>(input + i, RoundedRun::depth, has_zero_points, runs[i / RoundedRun::depth]);
  }
  if (i < count)
    round_run<Bits>(input + i, count - i, has_zero_points, runs[i / RoundedRun::depth]);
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
    RunSums<Rows> sums;
    for_each_sum<Rows>([&](int r, int v) JUNCO_INLINE_LAMBDA {
      const auto start = splat<I32>(runs[r]->start);
      sums[r][v].start(layout.has_zero_points
                           ? multiply_halves(reader.zero_point(v) - weight_shift<Bits>, start)
                           : start);
    });
    constexpr int width = Bits < SmallSum::weight_bits ? Bits : SmallSum::weight_bits;
    add_run<Bits, width, 0>(sums, words, runs);
    if constexpr (width < Bits) {
      I32 low[Rows][rounded_vectors];
      for_each_sum<Rows>([&](int r, int v) JUNCO_INLINE_LAMBDA {
        low[r][v] = sums[r][v].total();
        sums[r][v].start(I32{});
      });
      add_run<Bits, width, width>(sums, words, runs);
      for_each_sum<Rows>([&](int r, int v) JUNCO_INLINE_LAMBDA {
        sums[r][v].start(low[r][v] + sums[r][v].total() * (1 << width));
      });
    }
    const F32 scales[rounded_vectors] = {reader.scale(0), reader.scale(1)};
    for_each_sum<Rows>([&](int r, int v) JUNCO_INLINE_LAMBDA {
      const F32 sum = convert<F32>(sums[r][v].total()) * scales[v];
      totals[r][v] = mul_add(sum, splat<F32>(runs[r]->scale), totals[r][v]);
    });
    if (!layout.has_offsets) continue;
    for_each_sum<Rows>([&](int r, int v) JUNCO_INLINE_LAMBDA {
      totals[r][v] = mul_add(reader.offset(v), splat<F32>(runs[r]->sum), totals[r][v]);
    });
  }
  const std::int64_t count = args.end_column - column;
  for_each_sum<Rows>([&](int r, int v) JUNCO_INLINE_LAMBDA {
    if (v * lanes >= count) return;
    store_floats(rows[r].output + column + v * lanes, totals[r][v] + reader.bias(panel, v),
                 count - v * lanes);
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
