#include "kernels/families/family.hpp"
#include "kernels/families/streams.hpp"
#include "kernels/families/winograd_tiles.hpp"
#include "kernels/simd/parts.hpp"

// Winograd's algorithm for 3x3 filters of quantized bytes, with no rounding. Less their zero
// points, inputs and weights have magnitudes up to 255. Along each axis a transform multiplies that
// by at most 10, so their values fit in 16 bits. Sums wrap at 32 bits.

namespace junco::kernels::JUNCO_ISA {
namespace {

/// Its points are 0, 1, -1 and infinity. It gives twice the convolution.
struct TwoOutputs {
  static constexpr int outputs = 2;
  static constexpr int taps = 3;
  static constexpr int points = 4;
  static constexpr int inputs = points;
  static constexpr int products = points;

  static JUNCO_INLINE void transform_filter(const I16 (&w)[taps], I16 (&values)[points]) {
    values[0] = w[0] * 2;
    values[1] = w[0] + w[2] + w[1];
    values[2] = w[0] + w[2] - w[1];
    values[3] = w[2] * 2;
  }

  static JUNCO_INLINE void transform_input(const I16 (&x)[points], I16 (&values)[points]) {
    values[0] = x[0] - x[2];
    values[1] = x[2] + x[1];
    values[2] = x[2] - x[1];
    values[3] = x[3] - x[1];
  }

  static JUNCO_INLINE void transform_output(const U32 (&sums)[points], U32 (&results)[outputs]) {
    results[0] = sums[0] + sums[1] + sums[2];
    results[1] = sums[1] - sums[2] + sums[3];
  }

  /// Undoes both axes' factors.
  static JUNCO_INLINE I32 unscale(U32 result) { return bits_as<I32>(result) >> 2; }
};

/// Its points are 0, 1, -1, 2, -2 and infinity. It gives 24 times the convolution, for which they
/// weigh 6, -4, -4, 1, 1 and 24. The output takes the part of those that the filter has no room
/// for.
struct FourOutputs {
  static constexpr int outputs = 4;
  static constexpr int taps = 3;
  static constexpr int points = 6;
  static constexpr int inputs = points;
  static constexpr int products = points;

  static JUNCO_INLINE void transform_filter(const I16 (&w)[taps], I16 (&values)[points]) {
    values[0] = w[0] * 6;
    values[1] = (w[0] + w[2] + w[1]) * -2;
    values[2] = (w[0] + w[2] - w[1]) * -2;
    values[3] = w[0] + w[2] * 4 + w[1] * 2;
    values[4] = w[0] + w[2] * 4 - w[1] * 2;
    values[5] = w[2] * 6;
  }

  static JUNCO_INLINE void transform_input(const I16 (&x)[points], I16 (&values)[points]) {
    const I16 even = x[4] - x[2];
    const I16 odd = x[3] - x[1];
    values[0] = (x[0] - x[2]) * 4 + even;
    values[1] = (x[4] - x[2] * 4) + (x[3] - x[1] * 4);
    values[2] = (x[4] - x[2] * 4) - (x[3] - x[1] * 4);
    values[3] = even + odd * 2;
    values[4] = even - odd * 2;
    values[5] = x[5] - x[3] - odd * 4;
  }

  static JUNCO_INLINE void transform_output(const U32 (&sums)[points], U32 (&results)[outputs]) {
    const U32 even[2] = {(sums[1] + sums[2]) * 2, sums[3] + sums[4]};
    const U32 odd[2] = {sums[1] - sums[2], sums[3] - sums[4]};
    results[0] = even[0] + even[1] + sums[0];
    results[1] = (odd[0] + odd[1]) * 2;
    results[2] = even[0] + even[1] * 4;
    results[3] = odd[0] * 2 + odd[1] * 8 + sums[5] * 4;
  }

  /// Both axes' factors make 9 times 64.
  static JUNCO_INLINE I32 unscale(U32 result) {
    constexpr std::uint32_t ninth = 0x38e38e39;
    static_assert(ninth * 9 == 1);
    return bits_as<I32>(result * ninth) >> 6;
  }
};

class BytePixels {
 public:
  using Values = I16;
  static constexpr std::ptrdiff_t element_bytes = 1;
  static constexpr std::ptrdiff_t whole_bytes = vector_bytes / 2;

  explicit BytePixels(InputFormat format)
      : flip_(splat<I16>(std::int16_t{format.flip})),
        zero_point_(splat<I16>(std::int16_t{format.zero_point})) {}

  JUNCO_INLINE I16 read(const void* from) const {
    return (load_widened_to_halves(from) ^ flip_) - zero_point_;
  }
  JUNCO_INLINE I16 read_first(bool is_inside, const std::byte* image, std::ptrdiff_t at,
                              std::ptrdiff_t bytes) const {
    if (!is_inside) return I16{};
    const std::byte* from = image + at;
    return bytes == whole_bytes ? read(from) : read_few(from, bytes);
  }

 private:
  __attribute__((noinline)) I16 read_few(const std::byte* from, std::ptrdiff_t bytes) const {
    const U8 first = load_first_bytes(from, bytes);
    return read(&first);
  }

  I16 flip_;
  I16 zero_point_;
};

/// One vector of one tile, through the epilogue: `lanes` bytes for each output in turn.
template <class Axis>
JUNCO_INLINE void requantize(const U32 (&results)[Axis::outputs][Axis::outputs], I32 bias,
                             F32 multiplier, const ByteWriter& writer, std::byte* to) {
  constexpr int side = Axis::outputs;
  JUNCO_UNROLL
  for (int first = 0; first < side * side; first += 4) {
    F32 steps[4];
    JUNCO_UNROLL
    for (int k = first; k < first + 4; ++k) {
      const I32 sum = add_wrapping(Axis::unscale(results[k / side][k % side]), bias);
      steps[k - first] = convert<F32>(sum) * multiplier;
    }
    store(to + first * lanes, writer.to_bytes(steps));
  }
}

template <class Axis>
void transform_output(const WinogradOutputArgs& args) {
  constexpr int side = Axis::outputs;
  const WinogradStrip& strip = args.strip;
  const ByteWriter writer(args.epilogue.format);
  const auto* biases = static_cast<const std::int32_t*>(args.epilogue.bias) + args.first_channel;
  const float* multipliers = args.epilogue.multipliers + args.first_channel;
  const std::ptrdiff_t pixel_stride = args.destination.row_stride;
  const std::ptrdiff_t pixel_step = strip.dilation_x * pixel_stride;
  const std::ptrdiff_t line_step = strip.dilation_y * args.output_width * pixel_stride;
  const int lines = outputs_within(side, strip.dilation_y, strip.lines_left);

  for_each_tile(strip, side, [&](std::int64_t tile, std::int64_t x) JUNCO_INLINE_LAMBDA {
    const int pixels = outputs_within(side, strip.dilation_x, strip.pixels_left - x);
    const std::byte* sums = args.sums.data + tile * args.sums.tile_stride;
    for (std::int64_t column = 0; pixels > 0 && column < args.columns; column += lanes) {
      U32 results[side][side];
      transform_sums<Axis, Axis>(sums + column * 4, args.sums.point_stride, results);
      alignas(vector_bytes) std::byte bytes[side * side * lanes];
      requantize<Axis>(results, load<I32>(biases + column), load<F32>(multipliers + column), writer,
                       bytes);

      std::byte* corner = args.destination.output + x * pixel_stride + column;
      const auto copy_tile = [&](int down, int across, std::ptrdiff_t count) JUNCO_INLINE_LAMBDA {
        JUNCO_UNROLL
        for (int k = 0; k < side * side; ++k) {
          if (k / side >= down || k % side >= across) continue;
          std::byte* to = corner + k / side * line_step + k % side * pixel_step;
          count >= lanes ? store(to, load<Vec<std::uint8_t, lanes>>(bytes + k * lanes))
                         : copy_short<lanes>(to, bytes + k * lanes, count);
        }
      };
      const std::ptrdiff_t count = args.columns - column;
      const bool is_whole = lines == side && pixels == side && count >= lanes;
      is_whole ? copy_tile(side, side, lanes) : copy_tile(lines, pixels, count);
    }
  });
}

template <class Axis>
void add_transforms(Registry& registry) {
  constexpr WinogradDescriptor descriptor{.tile_height = Axis::outputs,
                                          .tile_width = Axis::outputs,
                                          .filter_height = Axis::taps,
                                          .filter_width = Axis::taps};
  add_kernel(registry, descriptor, DType::i16, transform_filters<Axis, Axis, I16>);
  add_kernel(registry, descriptor, DType::i16, transform_input<Axis, Axis, BytePixels>);
  add_kernel(registry, descriptor, DType::i16, transform_output<Axis>);
}

}  // namespace

void add_winograd_bytes(Registry& registry) {
  add_transforms<TwoOutputs>(registry);
  add_transforms<FourOutputs>(registry);
}

}  // namespace junco::kernels::JUNCO_ISA
