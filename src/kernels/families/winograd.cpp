#include "kernels/winograd.hpp"

#include "kernels/families/family.hpp"
#include "kernels/families/streams.hpp"
#include "kernels/families/winograd_axis.hpp"
#include "kernels/simd/pieces.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

JUNCO_INLINE bool is_finite(F32 x) { return !is_any_set(x * 0.0F != 0.0F); }

JUNCO_INLINE bool is_within(std::int64_t index, std::int64_t extent) {
  return static_cast<std::uint64_t>(index) < static_cast<std::uint64_t>(extent);
}

/// Keeps the compiler from working out, and spilling, each address of an unrolled walk beforehand.
template <class T>
JUNCO_INLINE void advance(T*& pointer, std::ptrdiff_t step) {
  pointer += step;
  asm("" : "+r"(pointer));
}

/// Calls `body(tile, x)`, where `x` counts pixels from the strip's first to the tile's.
template <class Body>
JUNCO_INLINE void for_each_tile(const WinogradStrip& strip, int outputs, const Body& body) {
  for (std::int64_t tile = 0, phase = 0; tile < strip.tiles; ++tile) {
    body(tile, (tile - phase) * outputs + phase);
    if (++phase == strip.dilation_x) phase = 0;
  }
}

template <class Y, class X>
void transform_weights(const WinogradWeightsArgs& args) {
  const auto [taps, count, points, point_stride, all_finite] = args;
  F32 total{};
  for (std::int64_t at = 0; at < count; at += lanes) {
    F32 rows[Y::points][X::taps];
    for (int j = 0; j < X::taps; ++j) {
      F32 column[Y::taps];
      F32 values[Y::points];
      JUNCO_UNROLL
      for (int i = 0; i < Y::taps; ++i)
        column[i] = load<F32>(taps + (i * X::taps + j) * count + at);
      Y::transform_filter(column, values);
      JUNCO_UNROLL
      for (int i = 0; i < Y::points; ++i) rows[i][j] = values[i];
    }
    float* to = points + at;
    for (const auto& row : rows) {
      F32 values[X::points];
      X::transform_filter(row, values);
      F32 sum{};
      JUNCO_UNROLL
      for (int j = 0; j < X::points; ++j, to += point_stride) {
        store(to, values[j]);
        sum += values[j];
      }
      total += sum;
    }
  }
  if (!is_finite(total)) *all_finite = false;
}

/// One vector of one tile, whose inputs `read_line(i, inputs)` gives.
template <class Y, class X, class ReadLine>
JUNCO_INLINE void transform_inputs(const ReadLine& read_line, float* to, std::ptrdiff_t stride) {
  F32 columns[X::points][Y::points];
  JUNCO_UNROLL
  for (int i = 0; i < Y::points; ++i) {
    F32 inputs[X::points];
    F32 values[X::points];
    read_line(i, inputs);
    X::transform_input(inputs, values);
    JUNCO_UNROLL
    for (int j = 0; j < X::points; ++j) columns[j][i] = values[j];
  }
  JUNCO_UNROLL
  for (int j = 0; j < X::points; ++j, advance(to, stride)) {
    F32 values[Y::points];
    Y::transform_input(columns[j], values);
    JUNCO_UNROLL
    for (int i = 0; i < Y::points; ++i) store(to + i * X::points * stride, values[i]);
  }
}

template <class Y, class X>
void transform_input(const WinogradInputArgs& args) {
  const WinogradStrip strip = args.strip;
  const WinogradValues values = args.values;
  const std::ptrdiff_t pixel_step = strip.dilation_x * strip.pixel_stride;
  const std::ptrdiff_t line_step = strip.dilation_y * strip.width * strip.pixel_stride;
  const auto inside = [](std::int64_t first, std::int64_t step, int count, std::int64_t extent) {
    if (first >= 0 && first + (count - 1) * step < extent) return (1U << count) - 1;
    unsigned bits = 0;
    for (int i = 0; i < count; ++i) bits |= unsigned{is_within(first + i * step, extent)} << i;
    return bits;
  };
  const unsigned lines = inside(strip.top, strip.dilation_y, Y::points, strip.height);

  for_each_tile(strip, X::outputs, [&](std::int64_t tile, std::int64_t x) JUNCO_INLINE_LAMBDA {
    const unsigned pixels = inside(strip.left + x, strip.dilation_x, X::points, strip.width);
    const std::ptrdiff_t corner = (strip.top * strip.width + strip.left + x) * strip.pixel_stride;
    float* to = values.data + tile * values.tile_stride;
    const bool is_whole = lines + 1 == 1U << Y::points && pixels + 1 == 1U << X::points;
    std::int64_t channel = 0;
    for (; is_whole && channel + lanes <= strip.channels; channel += lanes) {
      const float* line = strip.image + corner + channel;
      const auto read_line = [&](int i, F32(&inputs)[X::points]) JUNCO_INLINE_LAMBDA {
        if (i > 0) advance(line, line_step);
        JUNCO_UNROLL
        for (int j = 0; j < X::points; ++j) inputs[j] = load<F32>(line + j * pixel_step);
      };
      transform_inputs<Y, X>(read_line, to + channel, values.point_stride);
    }
    for (; channel < strip.channels; channel += lanes) {
      const std::ptrdiff_t bytes = min<std::int64_t>(strip.channels - channel, lanes) * 4;
      const auto read_line = [&](int i, F32(&inputs)[X::points]) JUNCO_INLINE_LAMBDA {
        const unsigned wanted = (lines >> i & 1) != 0 ? pixels : 0;
        std::ptrdiff_t at = corner + channel + i * line_step;
        JUNCO_UNROLL
        for (int j = 0; j < X::points; ++j, at += pixel_step) {
          const bool is_read = (wanted >> j & 1) != 0;
          inputs[j] = is_read ? bits_as<F32>(load_first_words(strip.image + at, bytes)) : F32{};
        }
      };
      transform_inputs<Y, X>(read_line, to + channel, values.point_stride);
    }
  });
}

/// The direct sum for one output, whose window starts at `top` and `left`.
__attribute__((noinline)) float convolve(const WinogradStrip& strip, const float* filter,
                                         int taps_y, int taps_x, std::int64_t top,
                                         std::int64_t left) {
  F32 sums{};
  for (int tap = 0; tap < taps_y * taps_x; ++tap, filter += strip.channels) {
    const std::int64_t y = top + tap / taps_x * strip.dilation_y;
    const std::int64_t x = left + tap % taps_x * strip.dilation_x;
    if (!is_within(y, strip.height) || !is_within(x, strip.width)) continue;
    const float* pixel = strip.image + (y * strip.width + x) * strip.pixel_stride;
    for (std::int64_t at = 0; at < strip.channels; at += lanes) {
      const std::int64_t count = strip.channels - at;
      sums = mul_add(load_floats(pixel + at, count), load_floats(filter + at, count), sums);
    }
  }
  return sum_of_lanes(sums);
}

/// Returns whether all the results are finite.
template <class Y, class X>
JUNCO_INLINE bool transform_sums(const float* from, std::ptrdiff_t stride,
                                 F32 (&results)[Y::outputs][X::outputs]) {
  F32 rows[Y::outputs][X::points];
  JUNCO_UNROLL
  for (int j = 0; j < X::points; ++j, advance(from, stride)) {
    F32 sums[Y::points];
    F32 column[Y::outputs];
    JUNCO_UNROLL
    for (int i = 0; i < Y::points; ++i) sums[i] = load<F32>(from + i * X::points * stride);
    Y::transform_output(sums, column);
    JUNCO_UNROLL
    for (int i = 0; i < Y::outputs; ++i) rows[i][j] = column[i];
  }
  F32 total{};
  JUNCO_UNROLL
  for (int i = 0; i < Y::outputs; ++i) {
    X::transform_output(rows[i], results[i]);
    F32 sum = results[i][0];
    JUNCO_UNROLL
    for (int j = 1; j < X::outputs; ++j) sum += results[i][j];
    total += sum;
  }
  return is_finite(total);
}

template <class Y, class X>
void transform_output(const WinogradOutputArgs& args) {
  const WinogradStrip& strip = args.strip;
  const Destination to = args.destination;
  const float* const slopes = args.epilogue.slopes;
  const FloatWriter writer(args.epilogue.format);
  const std::ptrdiff_t residual_stride = args.residual_stride;
  const std::int64_t pixel_step = strip.dilation_x;
  const std::int64_t line_step = strip.dilation_y * args.output_width;
  const auto inside = [](int count, std::int64_t step, std::int64_t left) {
    while (count > 0 && (count - 1) * step >= left) --count;
    return count;
  };
  const int lines = inside(Y::outputs, strip.dilation_y, args.lines_left);

  for_each_tile(strip, X::outputs, [&](std::int64_t tile, std::int64_t x) JUNCO_INLINE_LAMBDA {
    const int pixels = inside(X::outputs, strip.dilation_x, args.pixels_left - x);
    const float* sums = args.sums.data + tile * args.sums.tile_stride;
    for (std::int64_t column = 0; column < args.columns; column += lanes) {
      const std::int64_t channel = args.first_channel + column;
      const std::int64_t count = min<std::int64_t>(args.columns - column, lanes);
      const auto bias = load<F32>(static_cast<const float*>(args.epilogue.bias) + channel);
      const auto finish = [&](int i, int j, F32 value, bool is_plain) JUNCO_INLINE_LAMBDA {
        const std::int64_t pixel = x + i * line_step + j * pixel_step;
        const std::int64_t wanted = is_plain ? lanes : count;
        value += bias;
        if (to.residual != nullptr) {
          value += load_floats(to.residual + pixel * residual_stride + column * 4, wanted);
        }
        if (!is_plain && slopes != nullptr) value = prelu(value, load<F32>(slopes + channel));
        writer.write(to.output + pixel * to.row_stride + column * 4, {value}, wanted);
      };

      F32 results[Y::outputs][X::outputs];
      const bool are_finite = transform_sums<Y, X>(sums + column, args.sums.point_stride, results);
      if (are_finite) {
        const bool is_plain =
            lines == Y::outputs && pixels == X::outputs && count == lanes && slopes == nullptr;
        if (is_plain) {
          JUNCO_UNROLL
          for (int k = 0; k < Y::outputs * X::outputs; ++k) {
            finish(k / X::outputs, k % X::outputs, results[k / X::outputs][k % X::outputs], true);
          }
          continue;
        }
      }
      F32 in_memory[Y::outputs][X::outputs];
      JUNCO_UNROLL
      for (int k = 0; k < Y::outputs * X::outputs; ++k) {
        in_memory[k / X::outputs][k % X::outputs] = results[k / X::outputs][k % X::outputs];
      }
      for (int i = 0; i < lines; ++i) {
        for (int j = 0; j < pixels; ++j) {
          for (std::int64_t lane = 0; !are_finite && lane < count; ++lane) {
            const float* filter =
                args.filters + (channel + lane) * Y::taps * X::taps * strip.channels;
            in_memory[i][j][lane] =
                convolve(strip, filter, Y::taps, X::taps, strip.top + i * strip.dilation_y,
                         strip.left + x + j * strip.dilation_x);
          }
          finish(i, j, in_memory[i][j], false);
        }
      }
    }
  });
}

template <class Y, class X>
void add_variant(Registry& registry, const char* variant) {
  add_kernel(registry, variant, DType::f32, transform_weights<Y, X>);
  add_kernel(registry, variant, DType::f32, transform_input<Y, X>);
  add_kernel(registry, variant, DType::f32, transform_output<Y, X>);
}

}  // namespace

void add_winograd(Registry& registry) {
  using Single = WinogradAxis<1, 1>;
  add_variant<WinogradAxis<2, 3>, WinogradAxis<2, 3>>(registry, "2x2_3x3");
  add_variant<WinogradAxis<4, 3>, WinogradAxis<4, 3>>(registry, "4x4_3x3");
  add_variant<WinogradAxis<2, 5>, WinogradAxis<2, 5>>(registry, "2x2_5x5");
  add_variant<Single, WinogradAxis<4, 3>>(registry, "1x4_1x3");
  add_variant<Single, WinogradAxis<4, 5>>(registry, "1x4_1x5");
  add_variant<Single, WinogradAxis<2, 7>>(registry, "1x2_1x7");
}

}  // namespace junco::kernels::JUNCO_ISA
