#include "kernels/elementwise.hpp"
#include "kernels/families/family.hpp"
#include "kernels/families/streams.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

template <class Reader, class Writer, class Function>
void map(const MapArgs& args) {
  const Reader reader(args.input_format);
  const auto alpha = splat<F32>(args.alpha);
  write_run(Writer(args.output_format), args.output, args.count,
            [&, input = args.input](std::int64_t i, std::ptrdiff_t count) JUNCO_INLINE_LAMBDA {
              return Function()(reader.read(input + i * Reader::element_bytes, count), alpha);
            });
}

void map_by_table(const MapArgs& given) {
  const MapArgs args = given;
  std::int64_t i = 0;
  for (; i + vector_bytes <= args.count; i += vector_bytes) {
    store(args.output + i, look_up(args.table, load<U8>(args.input + i)));
  }
  for (; i < args.count; ++i)
    store(args.output + i, args.table[load<std::uint8_t>(args.input + i)]);
}

template <class Function>
void add_float_function(Registry& registry, const char* variant, Function) {
  add_kernel(registry, variant, DType::f32, map<FloatReader, FloatWriter, Function>);
}

struct Times {
  JUNCO_INLINE F32 operator()(F32 x, F32 factor) const { return x * factor; }
};

struct InSteps {
  JUNCO_INLINE F32 operator()(F32 x, F32 scale) const { return is_nan(x) != 0 ? F32{} : x / scale; }
};

}  // namespace

void add_map(Registry& registry) {
  add_float_function(registry, "clamp", [](F32 x, F32) { return x; });
  add_float_function(registry, "leaky_relu", [](F32 x, F32 alpha) { return prelu(x, alpha); });
  add_float_function(registry, "sigmoid", [](F32 x, F32) { return sigmoid(x); });
  add_float_function(registry, "tanh", [](F32 x, F32) { return tanh(x); });
  add_float_function(registry, "hard_swish", [](F32 x, F32) { return hard_swish(x); });
  add_kernel(registry, "quantize", DType::f32, map<FloatReader, ByteWriter, InSteps>);
  add_kernel(registry, "dequantize", DType::u8, map<ByteReader, FloatWriter, Times>);
  add_kernel(registry, "requantize", DType::u8, map<ByteReader, ByteWriter, Times>);
  add_kernel(registry, "look_up", DType::u8, map_by_table);
}

}  // namespace junco::kernels::JUNCO_ISA
