#include "kernels/resize.hpp"

#include "kernels/families/family.hpp"
#include "kernels/families/streams.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

template <class V>
JUNCO_INLINE V interpolate(V low, V high, float fraction) {
  return low + (high - low) * fraction;
}

template <class Reader>
void stretch(const StretchArgs& given) {
  const StretchArgs args = given;
  const Reader reader(args.format);
  auto* output = reinterpret_cast<float*>(args.output);
  for (std::int64_t x = 0; x < args.pixels; ++x, output += args.channels) {
    const PixelPair pair = args.pairs[x];
    for (std::int64_t channel = 0; channel < args.channels; channel += lanes) {
      const std::byte* from = args.input + channel * Reader::element_bytes;
      const std::int64_t count = args.channels - channel;
      const F32 low = reader.read(from + pair.low, count);
      const F32 high = reader.read(from + pair.high, count);
      store_floats(output + channel, interpolate(low, high, pair.fraction), count);
    }
  }
}

void pick(const StretchArgs& given) {
  const StretchArgs args = given;
  for (std::int64_t x = 0; x < args.pixels; ++x) {
    std::byte* to = args.output + x * args.channels;
    const std::byte* from = args.input + args.pairs[x].low;
    if (args.channels <= 64) {
      copy_short<64>(to, from, args.channels);
    } else {
      __builtin_memcpy(to, from, args.channels);
    }
  }
}

template <class Writer>
void blend(const BlendArgs& given) {
  const BlendArgs args = given;
  write_run(Writer(args.format), args.output, args.count,
            [&](std::int64_t i, std::ptrdiff_t count) JUNCO_INLINE_LAMBDA {
              return interpolate(load_floats(args.low + i, count),
                                 load_floats(args.high + i, count), args.fraction);
            });
}

}  // namespace

void add_resize(Registry& registry) {
  add_kernel(registry, "nearest", DType::u8, pick);
  add_kernel(registry, "linear", DType::f32, stretch<FloatReader>);
  add_kernel(registry, "linear", DType::u8, stretch<ByteReader>);
  add_kernel(registry, "linear", DType::f32, blend<FloatWriter>);
  add_kernel(registry, "linear", DType::u8, blend<ByteWriter>);
}

}  // namespace junco::kernels::JUNCO_ISA
