#pragma once

#include "kernels/families/streams.hpp"
#include "kernels/gemm.hpp"
#include "kernels/simd/parts.hpp"

// The epilogue of a GEMM tile, whose first row is `row`.

namespace junco::kernels::JUNCO_ISA {

template <int Rows, int Vectors>
JUNCO_INLINE void add_residual(F32 (&sums)[Rows][Vectors], const GemmArgs& args, std::int64_t row) {
  const ResidualShape shape = args.residual_shape;
  const std::ptrdiff_t stride =
      shape.row_stride != 0 ? shape.row_stride : args.destination.row_stride;
  const std::int64_t columns = shape.row_stride != 0 ? shape.columns : args.columns;
  const std::byte* from = args.destination.residual + row * stride;
  if (columns >= Vectors * lanes) {
    JUNCO_UNROLL
    for (int r = 0; r < Rows; ++r, from += stride) {
      JUNCO_UNROLL
      for (int v = 0; v < Vectors; ++v) sums[r][v] += load<F32>(from + v * vector_bytes);
    }
    return;
  }
  JUNCO_UNROLL
  for (int v = 0; v < Vectors; ++v) {
    const std::ptrdiff_t bytes = 4 * clamp<std::ptrdiff_t>(columns - v * lanes, 0, lanes);
    JUNCO_UNROLL
    for (int r = 0; r < Rows; ++r) {
      sums[r][v] += bits_as<F32>(load_first_words(from + r * stride + v * vector_bytes, bytes));
    }
  }
}

template <class Sum, int Rows, int Vectors>
JUNCO_INLINE void store_words(const Sum (&sums)[Rows][Vectors], const GemmArgs& args,
                              std::int64_t row) {
  const std::ptrdiff_t stride = args.destination.row_stride;
  const std::ptrdiff_t last_bytes = (args.columns - (Vectors - 1) * lanes) * 4;
  std::byte* to = args.destination.output + row * stride;
  const auto store_rows = [&](const auto& store_last) JUNCO_INLINE_LAMBDA {
    JUNCO_UNROLL
    for (int r = 0; r < Rows; ++r, to += stride) {
      JUNCO_UNROLL
      for (int v = 0; v + 1 < Vectors; ++v) store(to + v * vector_bytes, sums[r][v]);
      store_last(to + (Vectors - 1) * vector_bytes, bits_as<I32>(sums[r][Vectors - 1]));
    }
  };
  if (last_bytes == vector_bytes) {
    store_rows([](std::byte* at, I32 words) JUNCO_INLINE_LAMBDA { store(at, words); });
  } else {
    store_rows([&](std::byte* at, I32 words)
                   JUNCO_INLINE_LAMBDA { store_first_words(at, words, last_bytes); });
  }
}

template <int Rows, int Vectors>
JUNCO_INLINE void end_tile(F32 (&sums)[Rows][Vectors], const GemmArgs& args, std::int64_t row) {
  if (args.destination.residual != nullptr) add_residual(sums, args, row);
  if (const float* slopes = args.epilogue.slopes) {
    JUNCO_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      const auto slope = load<F32>(slopes + args.first_channel + v * lanes);
      JUNCO_UNROLL
      for (int r = 0; r < Rows; ++r) sums[r][v] = prelu(sums[r][v], slope);
    }
  }
  const auto bound = [&](float limit, const auto& apply) JUNCO_INLINE_LAMBDA {
    JUNCO_UNROLL
    for (int i = 0; i < Rows * Vectors; ++i) {
      F32& sum = sums[i / Vectors][i % Vectors];
      sum = apply(splat<F32>(limit), sum);
    }
  };
  const OutputFormat& format = args.epilogue.format;
  if (format.low != -__builtin_inff()) bound(format.low, [](F32 a, F32 b) { return max(a, b); });
  if (format.high != __builtin_inff()) bound(format.high, [](F32 a, F32 b) { return min(a, b); });
  store_words(sums, args, row);
}

/// Stores the first `Rows` rows of a vector that has a row every `RowBytes`.
template <int RowBytes, int Rows, bool IsWhole, int Row = 0>
JUNCO_INLINE void store_byte_rows(std::byte* to, std::ptrdiff_t stride, U8 bytes,
                                  std::ptrdiff_t columns) {
  if constexpr (IsWhole) {
    store(to, part_of<RowBytes, Row>(bytes));
  } else {
    store_first_bytes(to, part_of<RowBytes, Row>(bytes), columns);
  }
  if constexpr (Row + 1 < Rows) {
    store_byte_rows<RowBytes, Rows, IsWhole, Row + 1>(to + stride, stride, bytes, columns);
  }
}

/// Leaves the floats' bits in place of the sums.
template <int Rows, int Vectors>
JUNCO_INLINE void scale_sums(I32 (&sums)[Rows][Vectors], const SumScaling& scaling,
                             std::int64_t channel) {
  JUNCO_UNROLL
  for (int v = 0; v < Vectors; ++v, channel += lanes) {
    const U32 offset = load<U32>(scaling.weight_sums + channel) * scaling.zero_point;
    const F32 factor = load<F32>(scaling.channel_scales + channel) * scaling.scale;
    JUNCO_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const auto sum = bits_as<I32>(bits_as<U32>(sums[r][v]) - offset);
      sums[r][v] = bits_as<I32>(convert<F32>(sum) * factor);
    }
  }
}

template <int Rows, int Vectors>
JUNCO_INLINE void end_tile(I32 (&sums)[Rows][Vectors], const GemmArgs& args, std::int64_t row) {
  if (args.epilogue.multipliers == nullptr) {
    if (args.scaling != nullptr) scale_sums(sums, *args.scaling, args.first_channel);
    return store_words(sums, args, row);
  }

  // Narrow rows share a vector of bytes.
  constexpr int row_bytes = vector_bytes / (4 / Vectors);
  constexpr int together = Rows < 4 / Vectors ? Rows : Rows % (4 / Vectors) == 0 ? 4 / Vectors : 1;
  constexpr int parts = Rows / together;
  const ByteWriter writer(args.epilogue.format);
  const float* multipliers = args.epilogue.multipliers + args.first_channel;
  U8 bytes[parts];
  JUNCO_UNROLL
  for (int part = 0; part < parts; ++part) {
    F32 steps[together * Vectors];
    JUNCO_UNROLL
    for (int i = 0; i < together * Vectors; ++i) {
      const int v = i % Vectors;
      steps[i] =
          convert<F32>(sums[part * together + i / Vectors][v]) * load<F32>(multipliers + v * lanes);
    }
    bytes[part] = writer.to_bytes(steps);
  }

  const std::ptrdiff_t stride = args.destination.row_stride;
  const std::ptrdiff_t columns = args.columns;
  std::byte* to = args.destination.output + row * stride;
  const auto store_parts = [&]<int RowBytes, int PartRows, bool IsWhole>() JUNCO_INLINE_LAMBDA {
    JUNCO_UNROLL
    for (int part = 0; part < parts; ++part, to += together * stride) {
      store_byte_rows<RowBytes, PartRows, IsWhole>(to, stride, bytes[part], columns);
    }
  };
  if (columns < row_bytes) {
    store_parts.template operator()<row_bytes, together, false>();
  } else if (together > 1 && stride == row_bytes) {  // NOLINT(bugprone-branch-clone)
    store_parts.template operator()<row_bytes * together, 1, true>();
  } else {
    store_parts.template operator()<row_bytes, together, true>();
  }
}

}  // namespace junco::kernels::JUNCO_ISA
