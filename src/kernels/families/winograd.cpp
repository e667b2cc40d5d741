#include "kernels/winograd.hpp"

#include "kernels/families/family.hpp"
#include "kernels/families/streams.hpp"
#include "kernels/families/winograd_axis.hpp"
#include "kernels/families/winograd_tiles.hpp"
#include "kernels/simd/pieces.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

JUNCO_INLINE bool is_finite(F32 x) { return !is_any_set(x * 0.0F != 0.0F); }

template <int Count>
JUNCO_INLINE F32 sum_of(const F32 (&row)[Count]) {
  F32 sum = row[0];
  JUNCO_UNROLL
  for (int i = 1; i < Count; ++i) sum += row[i];
  return sum;
}

template <class Y, class X>
void transform_weights(const WinogradWeightsArgs& args) {
  F32 total{};
  transform_filters<Y, X, F32>(args,
                               [&](const auto& row) JUNCO_INLINE_LAMBDA { total += sum_of(row); });
  if (!is_finite(total)) *args.is_finite = false;
}

struct FloatPixels {
  using Values = F32;
  static constexpr std::ptrdiff_t element_bytes = 4;
  static constexpr std::ptrdiff_t whole_bytes = vector_bytes;

  explicit FloatPixels(InputFormat) {}

  static JUNCO_INLINE F32 read(const std::byte* from) { return load<F32>(from); }
  static JUNCO_INLINE F32 read_first(const std::byte* from, std::ptrdiff_t bytes) {
    return bits_as<F32>(load_first_words(from, bytes));
  }
};

/// The direct sum for one output, whose window starts at `top` and `left`.
__attribute__((noinline)) float convolve(const WinogradStrip& strip, const float* filter,
                                         int taps_y, int taps_x, std::int64_t top,
                                         std::int64_t left) {
  F32 sums{};
  for (int tap = 0; tap < taps_y * taps_x; ++tap, filter += strip.channels) {
    const std::int64_t y = top + tap / taps_x * strip.dilation_y;
    const std::int64_t x = left + tap % taps_x * strip.dilation_x;
    if (!is_within(y, strip.height) || !is_within(x, strip.width)) continue;
    const std::byte* pixel = strip.image + (y * strip.width + x) * strip.pixel_stride;
    for (std::int64_t at = 0; at < strip.channels; at += lanes) {
      const std::int64_t count = strip.channels - at;
      sums = mul_add(load_floats(pixel + at * 4, count), load_floats(filter + at, count), sums);
    }
  }
  return sum_of_lanes(sums);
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
  const int lines = outputs_within(Y::outputs, strip.dilation_y, args.lines_left);

  for_each_tile(strip, X::outputs, [&](std::int64_t tile, std::int64_t x) JUNCO_INLINE_LAMBDA {
    const int pixels = outputs_within(X::outputs, strip.dilation_x, args.pixels_left - x);
    const std::byte* sums = args.sums.data + tile * args.sums.tile_stride;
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
      transform_sums<Y, X>(sums + column * 4, args.sums.point_stride, results);
      F32 total{};
      JUNCO_UNROLL
      for (const auto& row : results) total += sum_of(row);
      const bool are_finite = is_finite(total);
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
  add_kernel(registry, variant, DType::f32, transform_input<Y, X, FloatPixels>);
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
