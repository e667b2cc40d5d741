#include "kernels/families/block_panels.hpp"
#include "kernels/families/family.hpp"
#include "kernels/families/streams.hpp"
#include "kernels/simd/small_products.hpp"

// Weights in blocks, times rows of floats. A few rows use each weight as it is widened. Many rows
// share a *slab*: a part of the panel's depth, widened into scratch. Either way a sum takes
// its terms in the order of the depth, and then the bias.

namespace junco::kernels::JUNCO_ISA {
namespace {

constexpr int float_vectors = BlockGemmArgs::float_vectors;
constexpr int most_direct_rows = vector_registers / 8;
constexpr int slab_tile_rows = 6;
constexpr int slab_tile_vectors = vector_registers / 8;

using FloatPanelReader = PanelReader<float_vectors>;

// A decoder gives what number `index` of each lane's word stands for, before its scale.

/// For zero points half way up the range: flipping a number's top bit makes it the signed result.
template <int Bits>
struct Centred {
  static constexpr int bits = Bits;
  static constexpr std::uint32_t flip = 0xffffffffU / ((1U << Bits) - 1) << (Bits - 1);

  explicit Centred(const BlockGemmArgs&) {}

  JUNCO_INLINE void begin_run(const FloatPanelReader&) {}
  JUNCO_INLINE F32 operator()(U32 word, int index, int) const {
    return convert<F32>(bits_as<I32>(word << (32 - Bits * (index + 1))) >> (32 - Bits));
  }
};

template <int Bits>
struct LessZeroPoints {
  static constexpr int bits = Bits;
  static constexpr std::uint32_t flip = 0;

  explicit LessZeroPoints(const BlockGemmArgs&) {}

  JUNCO_INLINE void begin_run(const FloatPanelReader& reader) {
    JUNCO_UNROLL
    for (int v = 0; v < float_vectors; ++v) zero_points[v] = reader.zero_point(v);
  }
  JUNCO_INLINE F32 operator()(U32 word, int index, int vector) const {
    const auto number = bits_as<I32>(word >> Bits * index & ((1U << Bits) - 1));
    return convert<F32>(number - zero_points[vector]);
  }

  I32 zero_points[float_vectors];
};

template <int Bits>
struct Levels {
  static constexpr int bits = Bits;
  static constexpr std::uint32_t flip = 0;

  explicit Levels(const BlockGemmArgs& args) : table(args.levels) {}

  JUNCO_INLINE void begin_run(const FloatPanelReader&) {}
  JUNCO_INLINE F32 operator()(U32 word, int index, int) const {
    return table[word >> Bits * index];
  }

  FloatTable table;
};

/// Calls `use(k, vector, weights)` for the next `depth` rows of the panel, with `k` from 0.
template <class Decoder, class Use>
JUNCO_INLINE void widen_weights(const BlockGemmArgs& args, FloatPanelReader& reader,
                                std::int64_t depth, const Use& use) {
  constexpr int per_word = 32 / Decoder::bits;
  constexpr int unrolled = 4;
  Decoder decode(args);
  const bool has_offsets = args.layout.has_offsets;
  for (std::int64_t k = 0; k < depth;) {
    reader.begin_run(BlockGemmArgs::float_run);
    decode.begin_run(reader);
    F32 scales[float_vectors];
    F32 offsets[float_vectors];
    JUNCO_UNROLL
    for (int v = 0; v < float_vectors; ++v) {
      scales[v] = reader.scale(v);
      offsets[v] = has_offsets ? reader.offset(v) : splat<F32>(-0.0F);
    }
    for (const std::int64_t end = k + BlockGemmArgs::float_run; k < end;) {
      const std::byte* from = reader.take_words<1>();
      U32 words[float_vectors];
      JUNCO_UNROLL
      for (int v = 0; v < float_vectors; ++v) {
        words[v] = load<U32>(from + v * vector_bytes) ^ Decoder::flip;
      }
      for (int done = 0; done < per_word; done += unrolled, k += unrolled) {
        JUNCO_UNROLL
        for (int i = 0; i < unrolled * float_vectors; ++i) {
          const int v = i % float_vectors;
          const int index = i / float_vectors;
          use(k + index, v, mul_add(decode(words[v], index, v), scales[v], offsets[v]));
          if (index + 1 == unrolled) words[v] >>= unrolled * Decoder::bits % 32;
        }
      }
    }
  }
}

/// Where a tile's sums go. `count` columns are left from its first on.
struct TileResults {
  const BlockRow* rows;
  std::int64_t column;
  std::int64_t count;

  JUNCO_INLINE F32 read(int r, int v) const {
    if (v * lanes >= count) return F32{};
    return load_floats(rows[r].output + column + v * lanes, count - v * lanes);
  }
  JUNCO_INLINE void write(int r, int v, F32 sums) const {
    if (v * lanes < count)
      store_floats(rows[r].output + column + v * lanes, sums, count - v * lanes);
  }
};

template <class Decoder, int Rows>
__attribute__((noinline)) void direct_tile(const BlockGemmArgs& args, const std::byte* panel,
                                           std::int64_t column) {
  const float* inputs[Rows];
  JUNCO_UNROLL
  for (int r = 0; r < Rows; ++r) inputs[r] = reinterpret_cast<const float*>(args.rows[r].input);
  F32 sums[Rows][float_vectors] = {};
  FloatPanelReader reader(args.layout, panel);
  widen_weights<Decoder>(args, reader, args.layout.depth,
                         [&](std::int64_t k, int v, F32 weights) JUNCO_INLINE_LAMBDA {
                           JUNCO_UNROLL
                           for (int r = 0; r < Rows; ++r) {
                             sums[r][v] = mul_add(splat<F32>(inputs[r][k]), weights, sums[r][v]);
                           }
                         });
  const TileResults results{args.rows, column, args.end_column - column};
  JUNCO_UNROLL
  for (int i = 0; i < Rows * float_vectors; ++i) {
    const int v = i % float_vectors;
    results.write(i / float_vectors, v, sums[i / float_vectors][v] + reader.bias(panel, v));
  }
}

struct Slab {
  const F32 (*weights)[float_vectors];
  std::int64_t first;
  std::int64_t depth;
  const std::byte* bias;  ///< null unless the slab is the panel's last
};

/// The sums wait in the output between slabs.
template <int Rows>
__attribute__((noinline)) void slab_tile(const Slab& slab, int first_vector, TileResults results) {
  const float* inputs[Rows];
  F32 sums[Rows][slab_tile_vectors];
  JUNCO_UNROLL
  for (int r = 0; r < Rows; ++r) {
    inputs[r] = reinterpret_cast<const float*>(results.rows[r].input) + slab.first;
    JUNCO_UNROLL
    for (int v = 0; v < slab_tile_vectors; ++v) {
      sums[r][v] = slab.first > 0 ? results.read(r, v) : F32{};
    }
  }
  const F32* weights = slab.weights[0] + first_vector;
  std::int64_t k = 0;
  do {
    JUNCO_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const auto x = splat<F32>(inputs[r][k]);
      JUNCO_UNROLL
      for (int v = 0; v < slab_tile_vectors; ++v) {
        sums[r][v] = mul_add(x, weights[k * float_vectors + v], sums[r][v]);
      }
    }
  } while (++k < slab.depth);
  JUNCO_UNROLL
  for (int v = 0; v < slab_tile_vectors; ++v) {
    const F32 bias =
        slab.bias ? FloatPanelReader::bias(slab.bias, first_vector + v) : splat<F32>(-0.0F);
    JUNCO_UNROLL
    for (int r = 0; r < Rows; ++r) results.write(r, v, sums[r][v] + bias);
  }
}

void multiply_slab(const BlockGemmArgs& args, const Slab& slab, std::int64_t column) {
  for_each_row_tile<slab_tile_rows>(args, [&]<int Rows>(const BlockRow* rows) {
    for (int v = 0; v < float_vectors; v += slab_tile_vectors) {
      const std::int64_t first = column + v * lanes;
      if (first < args.end_column) slab_tile<Rows>(slab, v, {rows, first, args.end_column - first});
    }
  });
}

template <class Decoder>
void multiply_floats(const BlockGemmArgs& args) {
  auto* const widened = reinterpret_cast<F32(*)[float_vectors]>(args.slab);
  constexpr std::int64_t slab_depth = BlockGemmArgs::slab_bytes / sizeof *widened;
  for_each_block_panel<float_vectors>(args, [&](const std::byte* panel, std::int64_t column) {
    if (args.row_count <= most_direct_rows) {
      return with_row_count<most_direct_rows>(
          args.row_count, [&]<int Rows>() { direct_tile<Decoder, Rows>(args, panel, column); });
    }
    FloatPanelReader reader(args.layout, panel);
    for (std::int64_t first = 0; first < args.layout.depth; first += slab_depth) {
      const std::int64_t depth = min(args.layout.depth - first, slab_depth);
      widen_weights<Decoder>(args, reader, depth,
                             [&](std::int64_t k, int v, F32 weights)
                                 JUNCO_INLINE_LAMBDA { widened[k][v] = weights; });
      const bool is_last = first + depth == args.layout.depth;
      multiply_slab(args, {widened, first, depth, is_last ? panel : nullptr}, column);
    }
  });
}

template <int Bits>
void multiply_numbers(const BlockGemmArgs& args) {
  if (args.layout.has_zero_points) return multiply_floats<LessZeroPoints<Bits>>(args);
  if constexpr (Bits <= 4 && FloatTable::is_one_instruction) {
    multiply_floats<Levels<Bits>>(args);
  } else {
    multiply_floats<Centred<Bits>>(args);
  }
}

}  // namespace

void add_block_floats(Registry& registry) {
  add_kernel(registry, "bits2", DType::f32, multiply_numbers<2>, slab_tile_rows);
  add_kernel(registry, "bits4", DType::f32, multiply_numbers<4>, slab_tile_rows);
  add_kernel(registry, "bits8", DType::f32, multiply_numbers<8>, slab_tile_rows);
  add_kernel(registry, "levels2", DType::f32, multiply_floats<Levels<2>>, slab_tile_rows);
  add_kernel(registry, "levels4", DType::f32, multiply_floats<Levels<4>>, slab_tile_rows);
}

}  // namespace junco::kernels::JUNCO_ISA
