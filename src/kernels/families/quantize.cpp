#include "kernels/elementwise.hpp"
#include "kernels/families/family.hpp"
#include "kernels/families/streams.hpp"
#include "kernels/simd/pieces.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

constexpr std::ptrdiff_t block = 4 * lanes;

/// Whether rounding any of them might go the other way if it were off by a relative 2^-22, or it is
/// not finite. That is judged only up to 256 in magnitude, since all beyond that saturate.
JUNCO_INLINE bool is_near_a_tie(const F32 (&steps)[4]) {
  constexpr float drops_fraction = 0x1.8p23F;
  constexpr float nearly_half = 0.5F - 0x1p-13F;
  I32 farthest{};  // as bits, in which NaN is the greatest
  JUNCO_UNROLL
  for (const F32 x : steps) {
    const F32 rest = x - (x + drops_fraction - drops_fraction);
    farthest = max(farthest, bits_as<I32>(rest) & INT32_MAX);
  }
  return is_any_set(farthest > bits_as<std::int32_t>(nearly_half));
}

/// The result is that of a true division. A reciprocal is faster, and its two roundings
/// matter only near a tie, so it serves for every block that has none.
void quantize_bytes(const MapArgs& given) {
  const MapArgs args = given;
  const ByteWriter writer(args.output_format);
  const auto divide = [&](std::int64_t first, std::int64_t count) {
    write_run(writer, args.output + first, count,
              [&](std::int64_t i, std::ptrdiff_t n) JUNCO_INLINE_LAMBDA {
                const F32 steps = load_floats(args.input + (first + i) * 4, n) / args.alpha;
                return is_nan(steps) != 0 ? F32{} : steps;
              });
  };
  const float reciprocal = 1 / args.alpha;
  const bool is_normal = args.alpha > 0x1p-100F && args.alpha < 0x1p100F;
  for (std::int64_t i = 0; i < args.count;) {
    for (; is_normal && i + block <= args.count; i += block) {
      F32 steps[4];
      JUNCO_UNROLL
      for (int v = 0; v < 4; ++v)
        steps[v] = load<F32>(args.input + (i + v * lanes) * 4) * reciprocal;
      if (is_near_a_tie(steps)) break;
      writer.write(args.output + i, steps, block);
    }
    const std::int64_t count = min<std::int64_t>(args.count - i, block);
    divide(i, count);
    i += count;
  }
}

void dequantize_bytes(const MapArgs& given) {
  const MapArgs args = given;
  const ByteReader reader(args.input_format);
  write_run(FloatWriter(args.output_format), args.output, args.count,
            [&](std::int64_t i, std::ptrdiff_t n)
                JUNCO_INLINE_LAMBDA { return reader.read(args.input + i, n) * args.alpha; });
}

}  // namespace

void add_quantize(Registry& registry) {
  add_kernel(registry, "quantize", DType::f32, quantize_bytes);
  add_kernel(registry, "dequantize", DType::u8, dequantize_bytes);
}

}  // namespace junco::kernels::JUNCO_ISA
