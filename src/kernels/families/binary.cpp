#include "kernels/families/arrays.hpp"
#include "kernels/families/family.hpp"
#include "kernels/families/streams.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

// Functions of two vectors, which serve every type that has them.
constexpr auto plus = [](auto a, auto b) { return a + b; };
constexpr auto minus = [](auto a, auto b) { return a - b; };
constexpr auto times = [](auto a, auto b) { return a * b; };
constexpr auto squared_difference = [](auto a, auto b) { return (a - b) * (a - b); };
constexpr auto leak = [](auto a, auto b) { return prelu(a, b); };
constexpr auto least = [](auto a, auto b) { return min(a, b); };
constexpr auto greatest = [](auto a, auto b) { return max(a, b); };
constexpr auto least_or_nan = [](auto a, auto b) { return min_or_nan(a, b); };
constexpr auto greatest_or_nan = [](auto a, auto b) { return max_or_nan(a, b); };
constexpr auto float_quotient = [](auto a, auto b) { return a / b; };
constexpr auto integer_quotient = [](auto a, auto b) { return b == 0 ? b : a / (b | (b == 0)); };
constexpr auto both_bits = [](auto a, auto b) { return a & b; };
constexpr auto either_bits = [](auto a, auto b) { return a | b; };
constexpr auto differing_bits = [](auto a, auto b) { return a ^ b; };

template <class T, const auto& Function, bool IsScaled = false>
void floats(const BinaryArgs& args) {
  using V = Vec<T>;
  const auto scale = splat<V>(T{args.arithmetic->scale});
  const auto low = splat<V>(T{args.arithmetic->format.low});
  const auto high = splat<V>(T{args.arithmetic->format.high});
  combine<V>(args, [&](V a, V b) JUNCO_INLINE_LAMBDA {
    return clamp(IsScaled ? Function(a, b) * scale : Function(a, b), low, high);
  });
}

template <class T>
void add_floats(Registry& registry, DType dtype) {
  add_kernel(registry, "add", dtype, floats<T, plus>);
  add_kernel(registry, "subtract", dtype, floats<T, minus>);
  add_kernel(registry, "multiply", dtype, floats<T, times, true>);
  add_kernel(registry, "minimum", dtype, floats<T, least_or_nan>);
  add_kernel(registry, "maximum", dtype, floats<T, greatest_or_nan>);
  add_kernel(registry, "prelu", dtype, floats<T, leak>);
  add_kernel(registry, "divide", dtype, floats<T, float_quotient>);
  add_kernel(registry, "squared_difference", dtype, floats<T, squared_difference>);
}

template <class T, const auto& Function>
void integers(const BinaryArgs& args) {
  combine<Vec<T>>(args, Function);
}

template <class T>
void add_integers(Registry& registry, DType dtype) {
  using Wrapping = Unsigned<sizeof(T)>;
  add_kernel(registry, "add", dtype, integers<Wrapping, plus>);
  add_kernel(registry, "subtract", dtype, integers<Wrapping, minus>);
  add_kernel(registry, "multiply", dtype, integers<Wrapping, times>);
  add_kernel(registry, "minimum", dtype, integers<T, least>);
  add_kernel(registry, "maximum", dtype, integers<T, greatest>);
  if constexpr (is_signed<T> && sizeof(T) >= 4) {
    add_kernel(registry, "prelu", dtype, integers<T, leak>);
    add_kernel(registry, "divide", dtype, integers<T, integer_quotient>);
    add_kernel(registry, "squared_difference", dtype, integers<Wrapping, squared_difference>);
  }
  if constexpr (is_signed<T> ? sizeof(T) >= 4 : sizeof(T) == 1) {
    add_kernel(registry, "bit_and", dtype, integers<T, both_bits>);
    add_kernel(registry, "bit_or", dtype, integers<T, either_bits>);
    add_kernel(registry, "bit_xor", dtype, integers<T, differing_bits>);
  }
}

template <const auto& Function>
void quantized(const BinaryArgs& args) {
  const Arithmetic& arithmetic = *args.arithmetic;
  const ByteReader a_reader(arithmetic.a_format);
  const ByteReader b_reader(arithmetic.b_format);
  const auto a_scale = splat<F32>(arithmetic.a_scale);
  const auto b_scale = splat<F32>(arithmetic.b_scale);
  const auto scale = splat<F32>(arithmetic.scale);
  write_run(ByteWriter(arithmetic.format), args.output, args.count,
            [&, a = args.a, b = args.b](std::int64_t i, std::ptrdiff_t n) JUNCO_INLINE_LAMBDA {
              return Function(a_reader.read(a + i, n) * a_scale,
                              b_reader.read(b + i, n) * b_scale) /
                     scale;
            });
}

}  // namespace

void add_binary(Registry& registry) {
  add_floats<float>(registry, DType::f32);
  add_floats<double>(registry, DType::f64);
  for_each_integer([&]<class T>(T, DType dtype) { add_integers<T>(registry, dtype); });
  add_kernel(registry, "quantized_minimum", DType::u8, quantized<least>);
  add_kernel(registry, "quantized_maximum", DType::u8, quantized<greatest>);
  add_kernel(registry, "quantized_prelu", DType::u8, quantized<leak>);
}

}  // namespace junco::kernels::JUNCO_ISA
