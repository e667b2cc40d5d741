#include "kernels/attention.hpp"

#include "kernels/families/attention_in_place.hpp"
#include "kernels/families/attention_softmax.hpp"
#include "kernels/families/family.hpp"
#include "kernels/families/streams.hpp"
#include "kernels/simd/pieces.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

constexpr std::ptrdiff_t panel_width = AttentionArgs::panel_vectors * lanes;
constexpr int tile_rows = vector_registers == 32 ? 8 : 6;
/// These share each panel while it is in the first cache.
constexpr int block_rows = 4 * tile_rows;
/// A wide head outgrows the second cache, and its panels must then be asked for early.
constexpr std::ptrdiff_t floats_ahead = 512;

/// Four rows of one vector, from columns that are dense.
JUNCO_INLINE void pack_across(const float* from, std::ptrdiff_t stride, float scale, float* to) {
  F32 columns[4];
  JUNCO_UNROLL
  for (int i = 0; i < 4; ++i) {
    const auto* first = reinterpret_cast<const std::byte*>(from + i * stride);
    columns[i] = bits_as<F32>(load_pieces(first, 4 * stride * 4)) * scale;
  }
  const F32 low[] = {zip_pieces<0>(columns[0], columns[2]), zip_pieces<0>(columns[1], columns[3])};
  const F32 high[] = {zip_pieces<1>(columns[0], columns[2]), zip_pieces<1>(columns[1], columns[3])};
  store(to, zip_pieces<0>(low[0], low[1]));
  store(to + panel_width, zip_pieces<1>(low[0], low[1]));
  store(to + 2 * panel_width, zip_pieces<0>(high[0], high[1]));
  store(to + 3 * panel_width, zip_pieces<1>(high[0], high[1]));
}

/// As [panel][row][column], with zeros to the end of the last vector.
void pack(StridedMatrix matrix, std::int64_t rows, std::int64_t columns, float scale,
          float* panels) {
  const auto [data, row_stride, column_stride] = matrix;
  for (std::int64_t column = 0; column < columns; column += lanes) {
    const float* from = data + column * column_stride;
    float* to = panels + column / panel_width * panel_width * rows + column % panel_width;
    const std::ptrdiff_t count = min(columns - column, lanes);
    std::int64_t row = 0;
    for (; column_stride == 1 && row < rows; ++row) {
      store(to + row * panel_width, load_floats(from + row * row_stride, count) * scale);
    }
    for (; row_stride == 1 && count == lanes && row + 4 <= rows; row += 4) {
      pack_across(from + row, column_stride, scale, to + row * panel_width);
    }
    for (; row < rows; ++row) {
      store(to + row * panel_width, F32{});
      for (std::ptrdiff_t i = 0; i < count; ++i) {
        to[row * panel_width + i] = from[row * row_stride + i * column_stride] * scale;
      }
    }
  }
}

/// `left * panels`, with each row times its factor if there are any.
struct Product {
  const float* left;
  std::ptrdiff_t left_stride;
  std::int64_t rows;
  std::int64_t depth;
  std::int64_t columns;
  const float* panels;
  const float* factors;
  float* output;
  std::ptrdiff_t output_stride;
};

template <int Rows, int Vectors>
JUNCO_INLINE void tile(const Product& product, std::int64_t row, std::int64_t column) {
  const std::int64_t count = product.rows - row;
  const float* starts[Rows];
  F32 sums[Rows][Vectors];
  JUNCO_UNROLL
  for (int r = 0; r < Rows; ++r) {
    starts[r] = product.left + (r < count ? row + r : row) * product.left_stride;
    JUNCO_UNROLL
    for (int v = 0; v < Vectors; ++v) sums[r][v] = F32{};
  }
  const float* panel = product.panels + column * product.depth;
  const float* const end = panel + product.depth * panel_width;
  for (std::ptrdiff_t k = 0; panel != end; panel += panel_width, ++k) {
    __builtin_prefetch(panel + floats_ahead);
    F32 right[Vectors];
    JUNCO_UNROLL
    for (int v = 0; v < Vectors; ++v) right[v] = load<F32>(panel + v * lanes);
    JUNCO_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const auto left = splat<F32>(starts[r][k]);
      JUNCO_UNROLL
      for (int v = 0; v < Vectors; ++v) sums[r][v] = mul_add(left, right[v], sums[r][v]);
    }
  }
  const float* const factors = product.factors;
  const std::ptrdiff_t stride = product.output_stride;
  const std::ptrdiff_t last = product.columns - column - (Vectors - 1) * lanes;
  float* to = product.output + row * stride + column;
  JUNCO_UNROLL
  for (int r = 0; r < Rows; ++r, to += stride) {
    if (r >= count) break;
    JUNCO_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      const F32 y = factors != nullptr ? sums[r][v] * factors[row + r] : sums[r][v];
      store_floats(to + v * lanes, y, v + 1 < Vectors ? lanes : last);
    }
  }
}

template <int Vectors>
JUNCO_INLINE void multiply_panel(const Product& product, std::int64_t column) {
  std::int64_t row = 0;
  for (; row + 2 < product.rows; row += tile_rows) tile<tile_rows, Vectors>(product, row, column);
  if (row < product.rows) tile<2, Vectors>(product, row, column);
}

__attribute__((noinline)) void multiply(const Product& product) {
  std::int64_t column = 0;
  for (; column + lanes < product.columns; column += panel_width)
    multiply_panel<2>(product, column);
  if (column < product.columns) multiply_panel<1>(product, column);
}

void attend(const AttentionArgs& args) {
  if (args.key.data) pack(args.key, args.depth, args.keys, args.key_scale, args.packed_key);
  if (args.value.data) pack(args.value, args.keys, args.width, args.value_scale, args.packed_value);
  for (std::int64_t row = 0; row < args.rows; row += block_rows) {
    const std::int64_t rows = min<std::int64_t>(args.rows - row, block_rows);
    const std::int64_t whole_keys = (args.keys + lanes - 1) / lanes * lanes;
    multiply({args.query + row * args.query_stride, args.query_stride, rows, args.depth, whole_keys,
              args.packed_key, nullptr, args.scores, args.score_stride});
    float factors[block_rows];
    weigh(args, row, rows, factors);
    multiply({args.scores, args.score_stride, rows, args.keys, args.width, args.packed_value,
              factors, args.output + row * args.output_stride, args.output_stride});
  }
}

}  // namespace

void add_attention(Registry& registry) {
  add_kernel(registry, "head", DType::f32, attend, block_rows);
  add_kernel(registry, "in_place", DType::f32, attend_in_place, in_place_rows);
}

}  // namespace junco::kernels::JUNCO_ISA
