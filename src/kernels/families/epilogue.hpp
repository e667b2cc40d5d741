#pragma once

#include "kernels/families/streams.hpp"

// The start and the end of a tile of sums, for GEMM and depthwise alike. A tile has `Rows` pixels
// of `Vectors` vectors of channels.

namespace junco::kernels::JUNCO_ISA {

/// The part of a tile that is wanted, and where it goes.
struct TilePlace {
  std::ptrdiff_t offset;  ///< in bytes, into the destination
  std::int64_t channel;
  std::int64_t rows;
  std::int64_t columns;  ///< more than `Vectors - 1` vectors
};

template <class Sum, int Rows, int Vectors>
JUNCO_INLINE void start_tile(Sum (&sums)[Rows][Vectors], const Epilogue& epilogue,
                             std::int64_t channel) {
  JUNCO_UNROLL
  for (int v = 0; v < Vectors; ++v) {
    const auto bias = load<Sum>(static_cast<const float*>(epilogue.bias) + channel + v * lanes);
    JUNCO_UNROLL
    for (int r = 0; r < Rows; ++r) sums[r][v] = bias;
  }
}

template <int Rows, int Vectors>
JUNCO_INLINE void finish_tile(F32 (&sums)[Rows][Vectors], const Epilogue& epilogue,
                              const FloatWriter& writer, const Destination& to, TilePlace place) {
  const std::ptrdiff_t stride = to.row_stride;
  if (to.residual != nullptr) {
    const std::byte* residual = to.residual + place.offset;
    JUNCO_UNROLL
    for (int r = 0; r < Rows; ++r) {
      if (r >= place.rows) break;
      JUNCO_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        const std::ptrdiff_t count = v + 1 < Vectors ? lanes : place.columns - v * lanes;
        sums[r][v] += load_floats(residual + r * stride + std::ptrdiff_t{v} * vector_bytes, count);
      }
    }
  }
  if (epilogue.slopes != nullptr) {
    JUNCO_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      const auto slope = load<F32>(epilogue.slopes + place.channel + v * lanes);
      JUNCO_UNROLL
      for (int r = 0; r < Rows; ++r) sums[r][v] = prelu(sums[r][v], slope);
    }
  }
  std::byte* output = to.output + place.offset;
  JUNCO_UNROLL
  for (int r = 0; r < Rows; ++r) {
    if (r < place.rows) writer.write(output + r * stride, sums[r], place.columns);
  }
}

/// Out of line, for the tiles at an edge.
__attribute__((noinline)) inline void copy_tile(std::byte* to, std::ptrdiff_t to_stride,
                                                const std::byte* from, std::ptrdiff_t from_stride,
                                                std::int64_t rows, std::int64_t bytes) {
  for (std::int64_t r = 0; r < rows; ++r) {
    copy_short(to + r * to_stride, from + r * from_stride, bytes);
  }
}

template <int Rows, int Vectors>
JUNCO_INLINE void store_sums(I32 (&sums)[Rows][Vectors], const Destination& to, TilePlace place) {
  JUNCO_UNROLL
  for (int r = 0; r < Rows; ++r) {
    if (r >= place.rows) break;
    std::byte* row = to.output + place.offset + r * to.row_stride;
    JUNCO_UNROLL
    for (int v = 0; v < Vectors; ++v, row += vector_bytes) {
      store_floats(row, bits_as<F32>(sums[r][v]),
                   v + 1 < Vectors ? lanes : place.columns - v * lanes);
    }
  }
}

template <int Rows, int Vectors>
JUNCO_INLINE void finish_tile(I32 (&sums)[Rows][Vectors], const Epilogue& epilogue,
                              const ByteWriter& writer, const Destination& to, TilePlace place) {
  if (epilogue.multipliers == nullptr) return store_sums(sums, to, place);

  // Narrow rows share a vector of bytes.
  constexpr int rows_at_once = 4 / Vectors;
  constexpr int parts = (Rows + rows_at_once - 1) / rows_at_once;
  constexpr std::ptrdiff_t row_bytes = vector_bytes / rows_at_once;
  const float* multipliers = epilogue.multipliers + place.channel;
  U8 bytes[parts];
  JUNCO_UNROLL
  for (int part = 0; part < parts; ++part) {
    F32 steps[rows_at_once * Vectors];
    JUNCO_UNROLL
    for (int i = 0; i < rows_at_once * Vectors; ++i) {
      const int row = min(part * rows_at_once + i / Vectors, Rows - 1);
      const int v = i % Vectors;
      steps[i] = convert<F32>(sums[row][v]) * load<F32>(multipliers + v * lanes);
    }
    bytes[part] = writer.to_bytes(steps);
  }

  std::byte* output = to.output + place.offset;
  const std::ptrdiff_t stride = to.row_stride;
  const auto* tile = reinterpret_cast<const std::byte*>(bytes);
  if (place.columns < Vectors * lanes) {
    return copy_tile(output, stride, tile, row_bytes, place.rows, place.columns);
  }
  JUNCO_UNROLL
  for (int r = 0; r < Rows; ++r) {
    if (r < place.rows)
      __builtin_memcpy(output + r * stride, tile + r * row_bytes, Vectors * lanes);
  }
}

}  // namespace junco::kernels::JUNCO_ISA
