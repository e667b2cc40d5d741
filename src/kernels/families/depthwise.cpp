#include "kernels/depthwise.hpp"

#include "kernels/families/dots.hpp"
#include "kernels/families/epilogue.hpp"
#include "kernels/families/family.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

constexpr int block_pixels = 8;

/// Computes blocks of adjacent pixels, one vector of channels at a time. Where `Taps` and `Stride`
/// are fixed (not 0), a line's weights stay in registers and each input is loaded once.
template <class Dot, int Taps, int Stride>
class Depthwise {
 public:
  static void run(const DepthwiseArgs& args) {
    const Depthwise line(args);
    const std::int64_t reach = (block_pixels - 1) * args.stride + (args.taps - 1) * args.dilation;
    for (std::int64_t x = 0; x < args.output_width; x += block_pixels) {
      const std::int64_t column = x * args.stride - args.pad_before;
      const std::int64_t pixels = min<std::int64_t>(args.output_width - x, block_pixels);
      if (pixels <= block_pixels / 2) {
        line.block<block_pixels / 2, true>(x, column, pixels);
      } else if (pixels < block_pixels || column < 0 || column + reach >= args.input_width) {
        line.block<block_pixels, true>(x, column, pixels);
      } else {
        line.block<block_pixels, false>(x, column, block_pixels);
      }
    }
  }

 private:
  using Sum = typename Dot::Sum;
  using Lines = const std::byte * [Dot::depth];
  static constexpr std::ptrdiff_t element_bytes = Dot::Writer::element_bytes;

  explicit Depthwise(const DepthwiseArgs& args)
      : args_(args),
        output_bytes_(args.epilogue.multipliers != nullptr ? element_bytes : 4),
        writer_(args.epilogue.format),
        flip_(splat<I32>(spread(args.input_format.flip))),
        padding_(bits_as<Sum>(splat<I32>(spread(args.input_format.zero_point)))) {}

  static std::int32_t spread(std::uint32_t byte) {
    return static_cast<std::int32_t>(byte * Dot::byte_spread);
  }

  template <bool AtEdge>
  JUNCO_INLINE Sum input(const Lines& lines, std::int64_t column, std::ptrdiff_t at) const {
    const bool is_inside =
        static_cast<std::uint64_t>(column) < static_cast<std::uint64_t>(args_.input_width);
    return !AtEdge || __builtin_expect(is_inside, true) ? Dot::gather(lines, at, flip_) : padding_;
  }

  template <bool AtEdge, int Pixels>
  JUNCO_INLINE void add_fixed_taps(Sum (&sums)[Pixels][1], const Lines& lines,
                                   const std::byte* weights, std::int64_t column,
                                   std::ptrdiff_t at) const {
    Sum taps[Taps];
    JUNCO_UNROLL
    for (int k = 0; k < Taps; ++k) taps[k] = load<Sum>(weights + k * args_.channels * 4);
    JUNCO_UNROLL
    for (int i = 0; i < (Pixels - 1) * Stride + Taps; ++i) {
      const Sum value = input<AtEdge>(lines, column + i, at);
      at += args_.channels * element_bytes;
      asm("" : "+r"(at));  // one running offset, not a spilled one for each column
      JUNCO_UNROLL
      for (int k = 0; k < Taps; ++k) {
        const int pixel = (i - k) / Stride;
        if (i >= k && (i - k) % Stride == 0 && pixel < Pixels) {
          sums[pixel][0] = Dot::step(sums[pixel][0], value, taps[k]);
        }
      }
    }
  }

  template <bool AtEdge, int Pixels>
  JUNCO_INLINE void add_any_taps(Sum (&sums)[Pixels][1], const Lines& lines,
                                 const std::byte* weights, std::int64_t column,
                                 std::ptrdiff_t at) const {
    const std::ptrdiff_t pixel_bytes = args_.channels * element_bytes;
    for (std::int64_t k = 0; k < args_.taps; ++k) {
      const auto tap = load<Sum>(weights + k * args_.channels * 4);
      JUNCO_UNROLL
      for (int pixel = 0; pixel < Pixels; ++pixel) {
        const std::int64_t i = k * args_.dilation + pixel * args_.stride;
        const Sum value = input<AtEdge>(lines, column + i, at + i * pixel_bytes);
        sums[pixel][0] = Dot::step(sums[pixel][0], value, tap);
      }
    }
  }

  /// `column` is the input under the first tap of pixel `x`.
  template <int Pixels, bool AtEdge>
  JUNCO_INLINE void block(std::int64_t x, std::int64_t column, std::int64_t pixels) const {
    const std::int64_t channels = args_.channels;
    for (std::int64_t next = 0; next < channels; next += lanes) {
      const std::int64_t channel = min(next, channels - lanes);  // the last may overlap
      const std::ptrdiff_t at = (column * channels + channel) * element_bytes;
      Sum sums[Pixels][1];
      start_tile(sums, args_.epilogue, channel);
      for (std::int64_t group = 0; group < args_.groups; ++group) {
        Lines lines;
        JUNCO_UNROLL
        for (int i = 0; i < Dot::depth; ++i) lines[i] = args_.lines[group * Dot::depth + i];
        const std::byte* weights = args_.weights + (group * args_.taps * channels + channel) * 4;
        if constexpr (Taps > 0) {
          add_fixed_taps<AtEdge>(sums, lines, weights, column, at);
        } else {
          add_any_taps<AtEdge>(sums, lines, weights, column, at);
        }
      }
      const std::ptrdiff_t offset = x * args_.destination.row_stride + channel * output_bytes_;
      finish_tile(sums, args_.epilogue, writer_, args_.destination,
                  {offset, channel, pixels, lanes});
    }
  }

  DepthwiseArgs args_;
  std::ptrdiff_t output_bytes_;
  typename Dot::Writer writer_;
  I32 flip_;
  Sum padding_;
};

}  // namespace

void add_depthwise(Registry& registry) {
  for_each_dot([&]<class Dot>(Dot) {
    add_kernel(registry, "3s1", Dot::dtype, Depthwise<Dot, 3, 1>::run, block_pixels);
    add_kernel(registry, "3s2", Dot::dtype, Depthwise<Dot, 3, 2>::run, block_pixels);
    add_kernel(registry, "5s1", Dot::dtype, Depthwise<Dot, 5, 1>::run, block_pixels);
    add_kernel(registry, "5s2", Dot::dtype, Depthwise<Dot, 5, 2>::run, block_pixels);
    add_kernel(registry, "any", Dot::dtype, Depthwise<Dot, 0, 0>::run, block_pixels);
  });
}

}  // namespace junco::kernels::JUNCO_ISA
