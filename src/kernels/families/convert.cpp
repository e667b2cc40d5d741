#include "kernels/families/arrays.hpp"
#include "kernels/families/family.hpp"
#include "kernels/simd/half.hpp"
#include "kernels/simd/math.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

template <class Wide, class T>
void widen(const ConvertArgs& args) {
  const auto zero_point = splat<Vec<Wide>>(Wide{args.zero_point});
  transform<Vec<T, vector_bytes / sizeof(Wide)>>(
      args, [&](auto x) JUNCO_INLINE_LAMBDA { return resize<Wide>(x) - zero_point; });
}

template <class Wide, class T>
void narrow(const ConvertArgs& args) {
  transform<Vec<Wide>>(args, Narrower<T, Wide>(args.saturates));
}

template <class T>
void dequantize(const ConvertArgs& args) {
  const auto zero_point = splat<I32>(args.zero_point);
  const auto scale = splat<F32>(args.scale);
  transform<Vec<T, lanes>>(args, [&](auto x) JUNCO_INLINE_LAMBDA {
    return convert<F32>(resize<std::int32_t>(x) - zero_point) * scale;
  });
}

template <class T>
void quantize(const ConvertArgs& args) {
  const auto zero_point = splat<I32>(args.zero_point);
  const auto scale = splat<F32>(args.scale);
  const auto low = convert<F32>(args.low - zero_point);
  const auto high = convert<F32>(args.high - zero_point);
  transform<F32>(args, [&](F32 x) JUNCO_INLINE_LAMBDA {
    const F32 steps = x / scale;
    return resize<T>(round_to_int(clamp(is_nan(steps) ? F32{} : steps, low, high)) + zero_point);
  });
}

template <class From, auto Function>
void convert_floats(const ConvertArgs& args) {
  transform<From>(args, [](From x) JUNCO_INLINE_LAMBDA { return Function(x); });
}

/// Towards zero, saturating. NaN gives 0.
JUNCO_INLINE I32 truncate(F32 x) {
  constexpr float limit = 0x1p31F;
  const I32 whole = convert<I32>(x < limit ? max(x, splat<F32>(-limit)) : F32{});
  return x >= limit ? splat<I32>(INT32_MAX) : whole;
}

JUNCO_INLINE auto is_not_zero(F32 x) { return resize<std::uint8_t>((x != 0) & 1); }

template <class Wide, class T>
void add_pair(Registry& registry, const char* to_wide, const char* from_wide, DType dtype) {
  if constexpr (sizeof(T) < sizeof(Wide)) add_kernel(registry, to_wide, dtype, widen<Wide, T>);
  if constexpr (sizeof(T) < sizeof(Wide) || (sizeof(T) == sizeof(Wide) && !is_signed<T>)) {
    add_kernel(registry, from_wide, dtype, narrow<Wide, T>);
  }
}

}  // namespace

void add_convert(Registry& registry) {
  for_each_integer([&]<class T>(T, DType dtype) {
    add_pair<std::int32_t, T>(registry, "to_int32", "from_int32", dtype);
    add_pair<std::int64_t, T>(registry, "to_int64", "from_int64", dtype);
    if constexpr (sizeof(T) <= 2) {
      add_kernel(registry, "to_float32", dtype, dequantize<T>);
      add_kernel(registry, "from_float32", dtype, quantize<Unsigned<sizeof(T)>>);
    }
  });
  add_kernel(registry, "cast_to_int32", DType::f32, convert_floats<F32, truncate>);
  add_kernel(registry, "cast_to_float32", DType::i32, convert_floats<I32, convert<F32, I32>>);
  using Floats = Vec<float, lanes / 2>;
  using I64 = Vec<std::int64_t>;
  using F64 = Vec<double>;
  add_kernel(registry, "cast_to_float32", DType::i64, convert_floats<I64, convert<Floats, I64>>);
  add_kernel(registry, "cast_to_float32", DType::f64, convert_floats<F64, convert<Floats, F64>>);
  add_kernel(registry, "cast_to_float64", DType::f32, convert_floats<Floats, convert<F64, Floats>>);
  add_kernel(registry, "cast_to_bool", DType::f32, convert_floats<F32, is_not_zero>);
  add_kernel(registry, "to_float32", DType::f16, convert_floats<Halves, from_float16>);
  add_kernel(registry, "from_float32", DType::f16, convert_floats<F32, to_float16>);
  add_kernel(registry, "to_float32", DType::bf16, convert_floats<Halves, from_bfloat16>);
  add_kernel(registry, "from_float32", DType::bf16, convert_floats<F32, to_bfloat16>);
}

}  // namespace junco::kernels::JUNCO_ISA
