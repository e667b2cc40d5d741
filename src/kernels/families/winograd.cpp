#include "kernels/winograd.hpp"

#include "kernels/families/family.hpp"
#include "kernels/families/streams.hpp"
#include "kernels/families/winograd_axis.hpp"
#include "kernels/families/winograd_gauge.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

struct FloatPixels {
  using Values = F32;
  static constexpr std::ptrdiff_t element_bytes = 4;
  static constexpr std::ptrdiff_t whole_bytes = vector_bytes;

  explicit FloatPixels(InputFormat) {}

  static JUNCO_INLINE F32 read(const std::byte* from) { return load<F32>(from); }
  /// Padding is read too, which is quicker than a branch for each pixel.
  static JUNCO_INLINE F32 read_first(bool is_inside, const std::byte* image, std::ptrdiff_t at,
                                     std::ptrdiff_t bytes) {
    static constexpr F32 zeros{};
    const std::byte* from = is_inside ? image + at : reinterpret_cast<const std::byte*>(&zeros);
    asm("" : "+r"(from));  // or g++ brings the branch back
    return bits_as<F32>(load_first_words(from, bytes));
  }
};

template <class Y, class X>
void transform_output(const WinogradOutputArgs& args) {
  const WinogradStrip& strip = args.strip;
  const Destination to = args.destination;
  const float* const slopes = args.epilogue.slopes;
  const FloatWriter writer(args.epilogue.format);
  const std::ptrdiff_t residual_stride = args.residual_stride;
  const std::ptrdiff_t point_stride = args.sums.point_stride;
  const std::int64_t pixel_step = strip.dilation_x;
  const std::int64_t line_step = strip.dilation_y * args.output_width;
  const int lines = outputs_within(Y::outputs, strip.dilation_y, strip.lines_left);

  for_each_tile(strip, X::outputs, [&](std::int64_t tile, std::int64_t x) JUNCO_INLINE_LAMBDA {
    const int pixels = outputs_within(X::outputs, strip.dilation_x, strip.pixels_left - x);
    std::byte* sums = args.sums.data + tile * args.sums.tile_stride;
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

      constexpr int outputs = Y::outputs * X::outputs;
      std::byte* first = sums + column * 4;
      if (!args.is_direct[tile]) {
        F32 results[Y::outputs][X::outputs];
        transform_sums<Y, X>(first, point_stride, results);
        const bool is_plain =
            lines == Y::outputs && pixels == X::outputs && count == lanes && slopes == nullptr;
        if (is_plain) {
          JUNCO_UNROLL
          for (int k = 0; k < outputs; ++k) {
            finish(k / X::outputs, k % X::outputs, results[k / X::outputs][k % X::outputs], true);
          }
          continue;
        }
        // The rest goes on as a direct tile does.
        JUNCO_UNROLL
        for (int k = 0; k < outputs; ++k) {
          store(first + k * point_stride, results[k / X::outputs][k % X::outputs]);
        }
      }
      for (int i = 0; i < lines; ++i) {
        for (int j = 0; j < pixels; ++j) {
          finish(i, j, load<F32>(first + (i * X::outputs + j) * point_stride), false);
        }
      }
    }
  });
}

/// `Sums` is the axis along `X` that turns sums into outputs.
template <class Y, class X, class Sums = X>
void add_transforms(Registry& registry) {
  constexpr WinogradDescriptor descriptor{.tile_height = Y::outputs,
                                          .tile_width = X::outputs,
                                          .filter_height = Y::taps,
                                          .filter_width = X::taps,
                                          .is_segmented = X::taps != Sums::taps};
  add_kernel(registry, descriptor, DType::f32, transform_filters<Y, X, F32>);
  add_kernel(registry, descriptor, DType::f32,
             transform_input<Y, X, FloatPixels, EnergyGauge<Y, X>>);
  add_kernel(registry, descriptor, DType::f32, transform_output<Y, Sums>);
}

template <int Taps>
void add_segmented_transforms(Registry& registry) {
  using Axis = SegmentedAxis<Taps>;
  add_transforms<WinogradAxis<1, 1>, Axis, typename Axis::Segment>(registry);
}

}  // namespace

void add_winograd(Registry& registry) {
  using Single = WinogradAxis<1, 1>;
  add_transforms<WinogradAxis<2, 3>, WinogradAxis<2, 3>>(registry);
  add_transforms<WinogradAxis<4, 3>, WinogradAxis<4, 3>>(registry);
  add_transforms<WinogradAxis<2, 5>, WinogradAxis<2, 5>>(registry);
  add_transforms<Single, WinogradAxis<3, 2>>(registry);
  add_transforms<Single, WinogradAxis<4, 3>>(registry);
  add_transforms<Single, WinogradAxis<4, 5>>(registry);
  add_transforms<Single, WinogradAxis<2, 7>>(registry);
  add_segmented_transforms<7>(registry);
  add_segmented_transforms<9>(registry);
  add_segmented_transforms<11>(registry);
}

}  // namespace junco::kernels::JUNCO_ISA
