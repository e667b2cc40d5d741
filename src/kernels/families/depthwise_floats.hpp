#pragma once

#include "kernels/depthwise.hpp"
#include "kernels/families/streams.hpp"

// Float32 depthwise convolution. Padding is skipped, and each variant adds an output's taps in one
// order, however the image is cut.

namespace junco::kernels::JUNCO_ISA {

/// Null for padding.
JUNCO_INLINE const std::byte* input_line(const DepthwiseArgs& args, std::int64_t output,
                                         std::int64_t tap) {
  const std::int64_t line = output * args.y.stride + tap * args.y.dilation - args.y.pad_before;
  return line >= 0 && line < args.y.input ? args.input + line * args.input_line_stride : nullptr;
}

/// Applies the residual and the slopes to `count` sums, which are `offset` bytes into the output.
JUNCO_INLINE F32 add_ending(F32 sum, const DepthwiseArgs& args, std::ptrdiff_t offset,
                            std::int64_t channel, std::ptrdiff_t count) {
  const std::byte* residual = args.destination.residual;
  if (residual != nullptr) sum += load_floats(residual + offset, count);
  const float* slopes = args.epilogue.slopes;
  return slopes != nullptr ? prelu(sum, load<F32>(slopes + channel)) : sum;
}

/// One block of up to `Pixels` pixels of a line, for a filter of any shape.
template <int Pixels, bool AtEdge>
JUNCO_INLINE void add_tile(const DepthwiseArgs& args, std::int64_t line, std::int64_t pixel,
                           std::int64_t channel, const std::byte* weights) {
  const DepthwiseAxis& x = args.x;
  const std::ptrdiff_t step = x.stride * args.input_pixel_stride;
  F32 sums[Pixels];
  JUNCO_UNROLL
  for (F32& sum : sums) sum = load<F32>(static_cast<const float*>(args.epilogue.bias) + channel);
  for (std::int64_t row = 0; row < args.y.size; ++row, weights += x.size * vector_bytes) {
    const std::byte* input = input_line(args, line, row);
    if (input == nullptr) continue;
    for (std::int64_t tap = 0; tap < x.size; ++tap) {
      const F32 weight = load<F32>(weights + tap * vector_bytes);
      std::int64_t column = pixel * x.stride + tap * x.dilation - x.pad_before;
      std::ptrdiff_t from = column * args.input_pixel_stride + channel * 4;
      JUNCO_UNROLL
      for (F32& sum : sums) {
        if (!AtEdge || static_cast<std::uint64_t>(column) < static_cast<std::uint64_t>(x.input)) {
          sum = mul_add(load<F32>(input + from), weight, sum);
        }
        column += x.stride;
        from += step;
      }
    }
  }
  const FloatWriter writer(args.epilogue.format);
  JUNCO_UNROLL
  for (int i = 0; i < Pixels; ++i) {
    if (AtEdge && pixel + i >= x.output) break;
    const std::ptrdiff_t offset =
        line * args.output_line_stride + (pixel + i) * args.destination.row_stride + channel * 4;
    const F32 result[] = {add_ending(sums[i], args, offset, channel, lanes)};
    writer.write(args.destination.output + offset, result, lanes);
  }
}

inline void tile_lines(const DepthwiseArgs& given) {
  constexpr int pixels = 8;
  const DepthwiseArgs args = given;  // which no store can change
  const DepthwiseAxis& x = args.x;
  const std::int64_t reach = (pixels - 1) * x.stride + (x.size - 1) * x.dilation;
  for (std::int64_t line = 0; line < args.y.output; ++line) {
    for (std::int64_t pixel = 0; pixel < x.output; pixel += pixels) {
      const std::int64_t column = pixel * x.stride - x.pad_before;
      const bool is_at_edge = column < 0 || column + reach >= x.input || pixel + pixels > x.output;
      const std::byte* weights = args.weights;
      for (std::int64_t next = 0; next < args.channels; next += lanes) {
        const std::int64_t channel = min(next, args.channels - lanes);
        is_at_edge ? add_tile<pixels, true>(args, line, pixel, channel, weights)
                   : add_tile<pixels, false>(args, line, pixel, channel, weights);
        weights += args.block_bytes;
      }
    }
  }
}

}  // namespace junco::kernels::JUNCO_ISA
