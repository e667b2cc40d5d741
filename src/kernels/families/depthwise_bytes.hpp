#pragma once

#include "kernels/depthwise.hpp"
#include "kernels/families/depthwise_interleaver.hpp"
#include "kernels/simd/lines.hpp"
#include "kernels/simd/parts.hpp"

namespace junco::kernels::JUNCO_ISA {

/// Ends a requantization. Values are rounded relative to the lowest result, so that packing them
/// clamps from below.
struct ByteBounds {
  explicit ByteBounds(const OutputFormat& format)
      : most_steps(splat<F32>(format.high - static_cast<float>(format.zero_point))),
        zero_point(splat<I16>(
            static_cast<std::int16_t>(format.zero_point - static_cast<int>(format.low)))),
        span(splat<U8>(static_cast<std::uint8_t>(format.high - format.low))),
        stored_low(splat<U8>(static_cast<std::uint8_t>(format.low)) ^ format.flip) {}

  JUNCO_INLINE U8 stored(U8 rounded) const { return min(rounded, span) + stored_low; }

  F32 most_steps;
  I16 zero_point;
  U8 span;
  U8 stored_low;
};

/// The integer kernel for any filter, as kernels/depthwise.hpp describes it. Once lines are
/// interleaved, each tap of each group is one *term* of a sum, whatever the filter's shape.
template <class Dot>
class Int8Depthwise {
 public:
  static void run(const DepthwiseArgs& args) {
    const DepthwiseWords& words = args.words;
    const DepthwiseAxis& y = args.y;
    const Interleaver<Dot> interleaver(args);
    const Int8Depthwise kernel(args);
    const std::int64_t step_lines = y.stride == 1 ? 2 : 1;
    std::int64_t first_slot = 0;
    for (std::int64_t step = 0; step * step_lines < y.output; ++step) {
      const std::int64_t line = step * step_lines;
      const bool has_old_groups = words.steps_share_groups && step >= words.group_distance;
      const std::byte** term = words.terms;
      for (std::int64_t group = 0; group < words.groups; ++group) {
        const std::int64_t index = first_slot + group * words.group_distance;
        std::byte* slot = interleaver.slot(index < words.slots ? index : index - words.slots);
        if (!has_old_groups || group + 1 == words.groups) {
          interleaver.fill(slot, line * y.stride + group * Dot::depth * y.dilation - y.pad_before);
        }
        for (std::int64_t tap = 0; tap < args.x.size; ++tap) {
          *term++ = slot + tap * args.x.dilation * args.channels * 4;
        }
      }
      std::byte* output = args.destination.output + line * args.output_line_stride;
      step_lines == 2 && line + 1 < y.output ? kernel.multiply<2>(output)
                                             : kernel.multiply<1>(output);
      first_slot = first_slot + 1 < words.slots ? first_slot + 1 : 0;
    }
  }

 private:
  using Sum = typename Dot::Sum;

  explicit Int8Depthwise(const DepthwiseArgs& args)
      : args_(args),
        terms_(args.words.groups * args.x.size),
        term_bytes_(args.y.stride == 1 ? 2 * vector_bytes : vector_bytes),
        bounds_(args.epilogue.format) {}

  template <int Lines>
  JUNCO_INLINE void multiply(std::byte* output) const {
    constexpr int least = 4 / Lines;
    constexpr bool has_room = vector_registers * vector_bytes >= 32 * sizeof(Sum);
    constexpr int most = Lines == 1 || has_room ? 8 : 6;
    const std::int64_t merged = args_.merged;
    const std::int64_t width = args_.x.output;
    std::int64_t x = 0;
    for (std::int64_t left = merged > 1 ? width / merged : width; left > 0;) {
      const std::int64_t pixels = min<std::int64_t>(left, left >= most - 1 ? most : 2 * least);
      if (pixels <= least) {
        tile<Lines, least>(output, x, pixels);
      } else if (pixels <= std::int64_t{2} * least) {  // NOLINT(bugprone-branch-clone)
        tile<Lines, 2 * least>(output, x, pixels);
      } else {
        tile<Lines, most>(output, x, pixels);
      }
      left -= pixels;
      x += pixels * merged;
    }
    if (x < width) tile<Lines, least>(output, width - merged, 1);
  }

  /// All the blocks of `pixels` wide pixels from output `x` on. Only the smallest tile may be half
  /// empty.
  template <int Lines, int Pixels>
  __attribute__((noinline)) void tile(std::byte* output, std::int64_t x,
                                      std::int64_t pixels) const {
    const std::int64_t channels = args_.merged * args_.channels;
    const std::ptrdiff_t step = args_.x.stride * channels * 4;
    const std::ptrdiff_t first = x * args_.x.stride * args_.channels * 4;
    const std::ptrdiff_t term_bytes = Lines == 2 ? 2 * vector_bytes : term_bytes_;
    output += x * args_.destination.row_stride;
    for (std::int64_t block = 0; block * lanes < channels; ++block) {
      const std::int64_t channel = min(block * lanes, channels - lanes);
      Sum sums[Lines * Pixels];
      const I32 bias = load<I32>(static_cast<const std::int32_t*>(args_.epilogue.bias) + channel);
      JUNCO_UNROLL
      for (Sum& sum : sums) isolate(sum = Dot::start(bias));
      const std::byte* pass = args_.weights + block * args_.block_bytes;
      int passes = Dot::depth == 4 ? args_.words.passes[block] : 1;
      do {
        const std::byte* const* term = args_.words.terms;
        const std::byte* const* end = term + terms_;
        const std::byte* weights = pass;
        do {
          add_term<Lines, Pixels>(sums, *term + first + channel * 4, step, weights);
          weights += term_bytes;
        } while (++term != end);
        pass += args_.words.pass_bytes;
      } while (__builtin_expect(--passes > 0, false));
      JUNCO_UNROLL
      for (Sum& sum : sums) isolate(sum);
      write<Lines, Pixels>(sums, output, channel, pixels);
    }
  }

  template <int Lines, int Pixels>
  static JUNCO_INLINE void add_term(Sum (&sums)[Lines * Pixels], const std::byte* from,
                                    std::ptrdiff_t step, const std::byte* weights) {
    I32 taps[Lines];
    JUNCO_UNROLL
    for (std::ptrdiff_t i = 0; i < Lines; ++i) taps[i] = load<I32>(weights + i * vector_bytes);
    JUNCO_UNROLL
    for (int pixel = 0; pixel < Pixels; ++pixel) {
      if (pixel > 0 && pixel % 2 == 0) {
        from += 2 * step;
        asm("" : "+r"(from));  // one running address, not a spilled one for each pixel
      }
      const I32 words = load<I32>(from + pixel % 2 * step);
      JUNCO_UNROLL
      for (int i = 0; i < Lines; ++i) {
        sums[pixel * Lines + i] = Dot::step(sums[pixel * Lines + i], words, taps[i]);
      }
    }
  }

  template <int Lines, int Pixels>
  JUNCO_INLINE void write(Sum (&sums)[Lines * Pixels], std::byte* output, std::int64_t channel,
                          std::int64_t pixels) const {
    constexpr int count = Lines * Pixels;
    constexpr int sure_pixels = count == 4 ? 1 : Pixels / 2 + 1;
    const std::ptrdiff_t line_stride = args_.output_line_stride;
    const std::ptrdiff_t pixel_stride = args_.merged * args_.destination.row_stride;
    const auto for_each_place = [&](std::byte* to, const auto& put) JUNCO_INLINE_LAMBDA {
      JUNCO_UNROLL
      for (int pixel = 0; pixel < Pixels; ++pixel, to += pixel_stride) {
        if (pixel >= sure_pixels && __builtin_expect(pixel >= pixels, false)) break;
        asm("" : "+r"(to));
        JUNCO_UNROLL
        for (int i = 0; i < Lines; ++i) put(to + i * line_stride, pixel * Lines + i);
      }
    };
    if (__builtin_expect(args_.epilogue.multipliers == nullptr, false)) {
      return for_each_place(output + channel * 4, [&](std::byte* to, int i) JUNCO_INLINE_LAMBDA {
        store(to, Dot::total(sums[i]));
      });
    }
    const F32 multiplier = load<F32>(args_.epilogue.multipliers + channel);
    F32 steps[count / 4][4];
    JUNCO_UNROLL
    for (int i = 0; i < count; ++i)
      steps[i / 4][i % 4] = convert<F32>(Dot::total(sums[i])) * multiplier;
    if (!rounding_saturates || __builtin_expect(args_.words.may_overflow, false)) {
      JUNCO_UNROLL
      for (int i = 0; i < count; ++i)
        steps[i / 4][i % 4] = min(steps[i / 4][i % 4], bounds_.most_steps);
    }
    U8 bytes[count / 4];
    JUNCO_UNROLL
    for (int i = 0; i < count / 4; ++i) {
      bytes[i] = bounds_.stored(round_to_bytes(steps[i], bounds_.zero_point));
    }
    for_each_place(output + channel, [&](std::byte* to, int i) JUNCO_INLINE_LAMBDA {
      store_part<4>(to, bytes[i / 4], i % 4);
    });
  }

  const DepthwiseArgs& args_;
  std::int64_t terms_;
  std::ptrdiff_t term_bytes_;
  ByteBounds bounds_;
};

}  // namespace junco::kernels::JUNCO_ISA
