#pragma once

#include "kernels/families/depthwise_bytes.hpp"
#include "kernels/families/depthwise_prefetch.hpp"

namespace junco::kernels::JUNCO_ISA {

#if JUNCO_HAS_BYTE_DOT

/// The integer kernel for 3x3 filters, which needs no slots. It walks one run of channels along a
/// group of lines, and keeps the interleaved words of three columns in registers. Interleaving
/// leaves the channels in a shuffled, *zipped* order. The weights are packed in that order too, and
/// narrowing the sums to bytes undoes it.
///
/// A run that is shorter than a vector fills it with that many `Segments` of the line: 16 channels
/// in a vector of 64 bytes walk the line's four quarters at once.
template <int Stride, int Segments>
class ZippedWalk {
 public:
  __attribute__((noinline)) static void run(const DepthwiseArgs& args, std::int64_t channel,
                                            std::int64_t block, std::int64_t first_line,
                                            std::int64_t end_line, LinePrefetcher& prefetcher) {
    ZippedWalk walk(args, channel, block, prefetcher);
    if (first_line == 0) prefetch_weights(walk.weights_, 4 * block_bytes);
    for (std::int64_t line = first_line; line < end_line; line += step_lines) {
      walk.walk(line, step_lines == 2 && line + 1 < end_line);
    }
    prefetcher = walk.prefetcher_;
  }

 private:
  static constexpr int step_lines = Stride == 1 ? 2 : 1;
  static constexpr int input_lines = step_lines + 2;
  static constexpr std::ptrdiff_t block_bytes = std::ptrdiff_t{3} * step_lines * vector_bytes;

  JUNCO_INLINE ZippedWalk(const DepthwiseArgs& args, std::int64_t channel, std::int64_t block,
                          LinePrefetcher prefetcher)
      : args_(args),
        channel_(channel),
        length_((args.x.output + Segments - 1) / Segments),
        pixel_stride_(args.input_pixel_stride),
        weights_(args.weights + block * block_bytes),
        passes_(load<std::uint32_t>(args.words.passes + block)),
        pass_bytes_(args.words.pass_bytes),
        may_overflow_(args.words.may_overflow),
        flip_(splat<U8>(args.words.input_format.flip)),
        bounds_(args.epilogue.format),
        prefetcher_(prefetcher) {
    JUNCO_UNROLL
    for (int v = 0; v < 4; ++v) {
      bias_[v] = bits_as<I32>(load_zipped(args.epilogue.bias, v));
      multipliers_[v] = bits_as<F32>(load_zipped(args.epilogue.multipliers, v));
    }
  }

  JUNCO_INLINE U8 load_zipped(const void* array, std::ptrdiff_t vector) const {
    const std::byte* from[pieces_per_vector];
    JUNCO_UNROLL
    for (std::ptrdiff_t piece = 0; piece < pieces_per_vector; ++piece) {
      const std::ptrdiff_t first = piece % (pieces_per_vector / Segments) * piece_bytes;
      from[piece] = static_cast<const std::byte*>(array) + (channel_ + first + vector * 4) * 4;
    }
    return load_parts(from);
  }

  JUNCO_INLINE void walk(std::int64_t line, bool has_second_line) {
    const DepthwiseAxis& x = args_.x;
    JUNCO_UNROLL
    for (int r = 0; r < input_lines; ++r) {
      // Without a second output, the fourth line meets only zeros.
      const std::int64_t y =
          line * Stride + (has_second_line || r < 3 ? r : 2) - args_.y.pad_before;
      const bool is_inside = y >= 0 && y < args_.y.input;
      lines_[r] = is_inside ? args_.input + y * args_.input_line_stride + channel_
                            : args_.words.padding_line;
    }
    const std::int64_t last_segment = (Segments - 1) * length_;
    const auto inside =
        static_cast<std::uint64_t>(max<std::int64_t>(x.input - last_segment * Stride, 0));
    std::int64_t column = -x.pad_before;
    const auto advance = [&]() JUNCO_INLINE_LAMBDA {
      JUNCO_UNROLL
      for (int i = 0; i < 8; ++i) window_[i / 4][i % 4] = window_[i / 4 + 1][i % 4];
      if (__builtin_expect(static_cast<std::uint64_t>(column) < inside, true)) {
        load_column<false>(column);
      } else {
        load_column<true>(column);
      }
      ++column;
    };
    JUNCO_UNROLL
    for (int i = Stride; i < 3; ++i) advance();

    const std::ptrdiff_t line_stride = args_.output_line_stride;
    const std::ptrdiff_t pixel_stride = args_.destination.row_stride;
    const std::ptrdiff_t segment_stride = length_ * pixel_stride;
    const std::int64_t width = x.output;
    std::byte* output = args_.destination.output + line * line_stride + channel_;
    const auto write_pixel = [&](std::int64_t pixel) JUNCO_INLINE_LAMBDA {
      prefetcher_.advance<step_lines, Stride>();
      JUNCO_UNROLL
      for (int i = 0; i < Stride; ++i) advance();
      JUNCO_UNROLL
      for (int i = 0; i < step_lines; ++i) {
        if (i > 0 && !has_second_line) break;
        const U8 bytes = multiply(weights_ + std::ptrdiff_t{i} * vector_bytes);
        JUNCO_UNROLL
        for (int segment = 0; segment < Segments; ++segment) {
          if (segment > 0 && __builtin_expect(pixel + segment * length_ >= width, false)) break;
          store_part<Segments>(output + i * line_stride + segment * segment_stride, bytes, segment);
        }
      }
      output += pixel_stride;
    };
    for (std::int64_t pixel = 0; pixel < length_; ++pixel) {
      write_pixel(pixel);
      if constexpr (copies_are_free) continue;
      if (++pixel == length_) break;
      write_pixel(pixel);
      if (++pixel == length_) break;
      write_pixel(pixel);
    }
  }

  /// Into the window's last place. `column` is that of the first segment.
  template <bool AtEdge>
  JUNCO_INLINE void load_column(std::int64_t column) {
    const U8 zero = splat<U8>(args_.words.input_format.zero_point);
    if constexpr (AtEdge && Segments == 1) {
      JUNCO_UNROLL
      for (I32& words : window_[2]) words = bits_as<I32>(zero);
    } else {
      const U8 stored_zero = zero ^ flip_;
      U8 bytes[4];
      JUNCO_UNROLL
      for (int r = 0; r < input_lines; ++r) {
        const std::byte* from[Segments];
        JUNCO_UNROLL
        for (int segment = 0; segment < Segments; ++segment) {
          const std::int64_t x = column + segment * length_ * Stride;
          const bool is_inside =
              !AtEdge || static_cast<std::uint64_t>(x) < static_cast<std::uint64_t>(args_.x.input);
          from[segment] = is_inside ? lines_[r] + x * pixel_stride_
                                    : reinterpret_cast<const std::byte*>(&stored_zero);
        }
        bytes[r] = load_parts(from) ^ flip_;
      }
      if constexpr (input_lines == 3) bytes[3] = bytes[2];
      zip_lines(bytes, window_[2]);
    }
  }

  JUNCO_INLINE void add_tap(I32 (&sums)[4], const std::byte* weights, std::ptrdiff_t tap,
                            std::ptrdiff_t vector) const {
    const std::byte* from = weights + vector * block_bytes + tap * step_lines * vector_bytes;
    sums[vector] = dot_bytes(sums[vector], window_[tap][vector], load<I32>(from));
  }

  JUNCO_INLINE U8 multiply(const std::byte* weights) const {
    I32 sums[4] = {bias_[0], bias_[1], bias_[2], bias_[3]};
    JUNCO_UNROLL
    for (int i = 0; i < 12; ++i) add_tap(sums, weights, i / 4, i % 4);
    if (__builtin_expect(passes_ != 0x01010101, false)) {
      JUNCO_UNROLL
      for (int v = 0; v < 4; ++v) {
        if ((passes_ >> 8 * v & 2) == 0) continue;
        JUNCO_UNROLL
        for (int tap = 0; tap < 3; ++tap) add_tap(sums, weights + pass_bytes_, tap, v);
      }
    }
    F32 steps[4];
    JUNCO_UNROLL
    for (int v = 0; v < 4; ++v) steps[v] = convert<F32>(sums[v]) * multipliers_[v];
    if (__builtin_expect(may_overflow_, false)) {
      JUNCO_UNROLL
      for (F32& step : steps) step = min(step, bounds_.most_steps);
    }
    return bounds_.stored(round_zipped_to_bytes(steps, bounds_.zero_point));
  }

  const DepthwiseArgs& args_;
  std::int64_t channel_;
  std::int64_t length_;  // of a segment, in outputs
  std::ptrdiff_t pixel_stride_;
  const std::byte* weights_;
  std::uint32_t passes_;  // a byte for each block
  std::ptrdiff_t pass_bytes_;
  bool may_overflow_;
  U8 flip_;
  ByteBounds bounds_;
  LinePrefetcher prefetcher_;
  I32 bias_[4];
  F32 multipliers_[4];
  const std::byte* lines_[input_lines] = {};
  I32 window_[3][4] = {};
};

template <int Stride>
void walk_zipped(const DepthwiseArgs& args) {
  // Enough to repay putting a run's epilogue in order, and few enough to stay in the second cache.
  constexpr std::int64_t lines_at_once = 8;
  for (std::int64_t line = 0; line < args.y.output; line += lines_at_once) {
    const std::int64_t end = min(line + lines_at_once, args.y.output);
    LinePrefetcher prefetcher(args, end);
    for (std::int64_t next = 0, block = 0; next < args.channels; block += 4) {
      const std::int64_t length = depthwise_run(args.channels - next, args.channels, vector_bytes);
      constexpr int two = pieces_per_vector > 1 ? 2 : 1;
      const auto run = length == vector_bytes  ? ZippedWalk<Stride, 1>::run
                       : length == piece_bytes ? ZippedWalk<Stride, pieces_per_vector>::run
                                               : ZippedWalk<Stride, two>::run;
      run(args, min(next, args.channels - length), block, line, end, prefetcher);
      next += length;
    }
  }
}

#endif

}  // namespace junco::kernels::JUNCO_ISA
