#pragma once

#include "kernels/simd/ops.hpp"
#include "kernels/winograd.hpp"

// Winograd's transforms of whole tiles, for any kind of number. `Y` and `X` transform one axis
// each. An axis turns its `taps`, and its `inputs`, into a value for each of its `products`. Those
// add up to a sum at each of its `points`, which give its `outputs`.

namespace junco::kernels::JUNCO_ISA {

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

/// How many of a tile's `count` outputs along one axis lie within the next `left`.
JUNCO_INLINE int outputs_within(int count, std::int64_t step, std::int64_t left) {
  while (count > 0 && (count - 1) * step >= left) --count;
  return count;
}

template <class Y, class X, class V>
void transform_filters(const WinogradWeightsArgs& args) {
  const auto [taps, tap_bytes, points, point_stride] = args;
  for (std::ptrdiff_t at = 0; at < tap_bytes; at += vector_bytes) {
    V rows[Y::points][X::taps];
    JUNCO_UNROLL
    for (int j = 0; j < X::taps; ++j) {
      V column[Y::taps];
      V values[Y::points];
      JUNCO_UNROLL
      for (int i = 0; i < Y::taps; ++i)
        column[i] = load<V>(taps + (i * X::taps + j) * tap_bytes + at);
      Y::transform_filter(column, values);
      JUNCO_UNROLL
      for (int i = 0; i < Y::points; ++i) rows[i][j] = values[i];
    }
    std::byte* to = points + at;
    for (const auto& row : rows) {
      V values[X::products];
      X::transform_filter(row, values);
      JUNCO_UNROLL
      for (int j = 0; j < X::products; ++j) {
        store(to + j % X::points * point_stride + j / X::points * tap_bytes, values[j]);
      }
      to += X::points * point_stride;
    }
  }
}

/// One vector of one tile, whose inputs `read_line(i, inputs)` gives.
template <class Y, class X, class V, class ReadLine>
JUNCO_INLINE void transform_inputs(const ReadLine& read_line, std::byte* to,
                                   std::ptrdiff_t stride) {
  V columns[X::products][Y::points];
  JUNCO_UNROLL
  for (int i = 0; i < Y::points; ++i) {
    V inputs[X::inputs];
    V values[X::products];
    read_line(i, inputs);
    X::transform_input(inputs, values);
    JUNCO_UNROLL
    for (int j = 0; j < X::products; ++j) columns[j][i] = values[j];
  }
  JUNCO_UNROLL
  for (int j = 0; j < X::products; ++j, advance(to, stride)) {
    V values[Y::points];
    Y::transform_input(columns[j], values);
    JUNCO_UNROLL
    for (int i = 0; i < Y::points; ++i) store(to + i * X::products * stride, values[i]);
  }
}

/// For numbers whose transforms are exact, so that no tile is direct.
struct NoGauge {
  template <class Line>
  JUNCO_INLINE void add_line(int, const Line&) {}
  JUNCO_INLINE void end_vector(const WinogradInputArgs&, std::ptrdiff_t) {}
  JUNCO_INLINE void end_tile(const WinogradInputArgs&, std::int64_t, std::int64_t) {}
  JUNCO_INLINE void end_strip(const WinogradInputArgs&) {}
};

/// A `Reader` makes a vector of `Values` from `whole_bytes` of a pixel, or from the first few of
/// one that may be padding. A `Gauge` is shown each tile's inputs.
template <class Y, class X, class Reader, class Gauge = NoGauge>
void transform_input(const WinogradInputArgs& args) {
  using V = typename Reader::Values;
  const Reader reader(args.format);
  const WinogradStrip strip = args.strip;
  const WinogradValues values = args.values;
  const std::ptrdiff_t pixel_bytes = strip.channels * Reader::element_bytes;
  const std::ptrdiff_t pixel_step = strip.dilation_x * strip.pixel_stride;
  const std::ptrdiff_t line_step = strip.dilation_y * strip.width * strip.pixel_stride;
  const auto inside = [](std::int64_t first, std::int64_t step, int count, std::int64_t extent) {
    if (first >= 0 && first + (count - 1) * step < extent) return (1U << count) - 1;
    unsigned bits = 0;
    for (int i = 0; i < count; ++i) bits |= unsigned{is_within(first + i * step, extent)} << i;
    return bits;
  };
  const unsigned lines = inside(strip.top, strip.dilation_y, Y::inputs, strip.height);

  Gauge gauge;
  for_each_tile(strip, X::outputs, [&](std::int64_t tile, std::int64_t x) JUNCO_INLINE_LAMBDA {
    const unsigned pixels = inside(strip.left + x, strip.dilation_x, X::inputs, strip.width);
    const std::ptrdiff_t corner = (strip.top * strip.width + strip.left + x) * strip.pixel_stride;
    std::byte* to = values.data + tile * values.tile_stride;
    const bool is_whole = lines + 1 == 1U << Y::inputs && pixels + 1 == 1U << X::inputs;
    constexpr std::ptrdiff_t step = Reader::whole_bytes;
    std::ptrdiff_t done = 0;
    for (; is_whole && done + step <= pixel_bytes; done += step, to += vector_bytes) {
      const std::byte* line = strip.image + corner + done;
      const auto read_line = [&](int i, V(&inputs)[X::inputs]) JUNCO_INLINE_LAMBDA {
        if (i > 0) advance(line, line_step);
        JUNCO_UNROLL
        for (int j = 0; j < X::inputs; ++j) inputs[j] = reader.read(line + j * pixel_step);
        gauge.add_line(i, inputs);
      };
      transform_inputs<Y, X, V>(read_line, to, values.point_stride);
      gauge.end_vector(args, done);
    }
    for (; done < pixel_bytes; done += step, to += vector_bytes) {
      const std::ptrdiff_t bytes = min(pixel_bytes - done, step);
      const auto read_line = [&](int i, V(&inputs)[X::inputs]) JUNCO_INLINE_LAMBDA {
        const unsigned wanted = (lines >> i & 1) != 0 ? pixels : 0;
        std::ptrdiff_t at = corner + done + i * line_step;
        JUNCO_UNROLL
        for (int j = 0; j < X::inputs; ++j, at += pixel_step) {
          inputs[j] = reader.read_first((wanted >> j & 1) != 0, strip.image, at, bytes);
        }
        gauge.add_line(i, inputs);
      };
      transform_inputs<Y, X, V>(read_line, to, values.point_stride);
      gauge.end_vector(args, done);
    }
    gauge.end_tile(args, tile, x);
  });
  gauge.end_strip(args);
}

/// One vector of one tile.
template <class Y, class X, class V>
JUNCO_INLINE void transform_sums(const std::byte* from, std::ptrdiff_t stride,
                                 V (&results)[Y::outputs][X::outputs]) {
  V rows[Y::outputs][X::points];
  JUNCO_UNROLL
  for (int j = 0; j < X::points; ++j, advance(from, stride)) {
    V sums[Y::points];
    V column[Y::outputs];
    JUNCO_UNROLL
    for (int i = 0; i < Y::points; ++i) sums[i] = load<V>(from + i * X::points * stride);
    Y::transform_output(sums, column);
    JUNCO_UNROLL
    for (int i = 0; i < Y::outputs; ++i) rows[i][j] = column[i];
  }
  JUNCO_UNROLL
  for (int i = 0; i < Y::outputs; ++i) X::transform_output(rows[i], results[i]);
}

}  // namespace junco::kernels::JUNCO_ISA
