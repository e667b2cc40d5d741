#include "ops/binary.hpp"

#include <algorithm>
#include <string>

#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/elementwise/integer_functions.hpp"
#include "backends/cpu/formats.hpp"
#include "core/dtype.hpp"
#include "junco/ops/names.hpp"
#include "ops/support/quantized.hpp"

namespace junco::backends::cpu {
namespace {

using kernels::BinaryArgs;

/// What a quantized function multiplies each operand's steps by, and divides its result by.
struct Scales {
  float a = 1;
  float b = 1;
  float result = 1;
};

Scales scales_of(const Site& site) {
  return {site.input(0).quantization.scale(), site.input(1).quantization.scale(),
          site.output().quantization.scale()};
}

bool are_per_tensor_int8(const Site& site) {
  return is_per_tensor_int8(site.input(0)) && is_per_tensor_int8(site.input(1)) &&
         is_per_tensor_int8(site.output());
}

/// For floats, of which the narrow ones compute in float32.
BinaryFunction float_binary(std::string_view variant, const Lowering& lowering) {
  const Site site = lowering.site();
  const DType dtype = site.output().dtype == DType::f64 ? DType::f64 : DType::f32;
  return {.kernel = lowering.find<BinaryArgs>(variant, dtype),
          .arithmetic = {.format = output_format({dtype}, lowering.activation())},
          .widen = {conversion(lowering, "to_float32", site.input(0)),
                    conversion(lowering, "to_float32", site.input(1))},
          .narrow = conversion(lowering, "from_float32", site.output()),
          .element_bytes = size_of(dtype)};
}

/// For quantized numbers of any size, as floats.
BinaryFunction dequantized_binary(std::string_view variant, const Scales& scales,
                                  const Lowering& lowering) {
  BinaryFunction function = float_binary(variant, lowering);
  function.arithmetic.format = output_format({DType::f32});
  function.widen[0].constants.scale = scales.a;
  function.widen[1].constants.scale = scales.b;
  function.cycles = cost::elementwise::in_float32;
  kernels::ConvertArgs& narrow = function.narrow.constants;
  narrow.scale = scales.result;
  if (const Activation& clamp = lowering.activation(); clamp.kind == UnaryKind::clamp) {
    const kernels::OutputFormat format = output_format(lowering.site().output(), clamp);
    narrow.low = static_cast<std::int32_t>(format.low) - format.flip;
    narrow.high = static_cast<std::int32_t>(format.high) - format.flip;
  }
  return function;
}

BinaryFunction int8_binary(std::string_view variant, const Scales& scales,
                           const Lowering& lowering) {
  const Site site = lowering.site();
  return {.kernel = lowering.find<BinaryArgs>(variant, DType::u8),
          .arithmetic = {scales.a, scales.b, scales.result, input_format(site.input(0)),
                         input_format(site.input(1)),
                         output_format(site.output(), lowering.activation())}};
}

/// The kernel for int8 operands, or null.
const char* int8_variant(BinaryKind kind) {
  switch (kind) {
    case BinaryKind::add: return "quantized_add";
    case BinaryKind::subtract: return "quantized_subtract";
    case BinaryKind::minimum: return "quantized_minimum";
    case BinaryKind::maximum: return "quantized_maximum";
    case BinaryKind::prelu: return "quantized_prelu";
    default: return nullptr;
  }
}

BinaryFunction quantized_binary(const Binary& binary, const Lowering& lowering) {
  Scales scales = scales_of(lowering.site());
  const bool is_sum = binary.kind == BinaryKind::add || binary.kind == BinaryKind::subtract;
  if (is_sum) {
    scales = {ops::rescale_multiplier(scales.a, scales.result),
              ops::rescale_multiplier(scales.b, scales.result)};
  }
  // The byte kernels of a sum need it to fit in an int32.
  const char* variant = int8_variant(binary.kind);
  if (variant != nullptr && are_per_tensor_int8(lowering.site()) &&
      (!is_sum || scales.a + scales.b < 0x1p22F)) {
    return int8_binary(variant, scales, lowering);
  }
  return dequantized_binary(junco::name_of(binary.kind), scales, lowering);
}

/// An operand whose blocks serve again and again is converted to factors, once for each task.
BinaryFunction int8_multiply(float multiplier, const Lowering& lowering) {
  // From here on every product but zero saturates, and up to here none overflows an int32.
  constexpr float saturating = 512;
  const Scales scales{.result = std::clamp(multiplier, -saturating, saturating)};
  constexpr std::size_t factor_bytes = 4;
  const bool is_a_reused = is_reused(lowering.site(), 0);
  if (!is_a_reused && !is_reused(lowering.site(), 1))
    return int8_binary("quantized_multiply", scales, lowering);

  BinaryFunction function = int8_binary("quantized_multiply_factors", scales, lowering);
  function.is_swapped = is_a_reused;
  if (is_a_reused) std::swap(function.arithmetic.a_format, function.arithmetic.b_format);
  function.widen[1] = conversion(lowering, "to_factors", {DType::u8});
  function.widen[1].constants.format = function.arithmetic.b_format;
  function.element_bytes = factor_bytes;
  return function;
}

BinaryFunction logical_binary(std::string_view variant, const Lowering& lowering) {
  return {.kernel = lowering.find<BinaryArgs>(variant, DType::u8)};
}

/// Stands in for a float kernel, with its clamp.
template <class T>
auto scalar_loop(BinaryKind kind, T (*function)(BinaryKind, T, T)) {
  return [=](const BinaryArgs& args) {
    const auto* a = reinterpret_cast<const T*>(args.a);
    const auto* b = reinterpret_cast<const T*>(args.b);
    auto* output = reinterpret_cast<T*>(args.output);
    const kernels::OutputFormat& format = args.arithmetic->format;
    for (std::int64_t i = 0; i < args.count; ++i) {
      output[i] = std::clamp<T>(function(kind, a[i], b[i]), format.low, format.high);
    }
  };
}

BinaryFunction binary_function_of(const Binary& binary, const Lowering& lowering) {
  const TensorType& result = lowering.site().output();
  const BinaryKind kind = binary.kind;
  if (result.dtype == DType::boolean) return logical_binary(junco::name_of(kind), lowering);
  if (!result.quantization && is_integer(result.dtype)) return integer_binary(binary, lowering);
  BinaryFunction function = result.quantization ? quantized_binary(binary, lowering)
                                                : float_binary(junco::name_of(kind), lowering);
  if (function.kernel) return function;
  function.cycles = cost::elementwise::scalar_binary;
  if (result.dtype == DType::f64) {
    function.scalar = scalar_loop<double>(kind, ops::combine_reals);
  } else {
    function.scalar = scalar_loop<float>(
        kind, result.quantization ? ops::combine_dequantized : ops::combine_reals<float>);
  }
  return function;
}

BinaryFunction binary_function_of(const Multiply& multiply, const Lowering& lowering) {
  const Site site = lowering.site();
  const auto scaled = [](BinaryFunction function, float scale) {
    function.arithmetic.scale = scale;
    return function;
  };
  if (site.output().quantization) {
    const auto [a, b, result] = scales_of(site);
    const float multiplier = ops::product_multiplier(a, b, result, multiply.scale);
    if (are_per_tensor_int8(site)) return int8_multiply(multiplier, lowering);
    // The float product of two operands' steps is their exact product, rounded.
    return scaled(dequantized_binary("multiply", {}, lowering), multiplier);
  }
  if (is_integer(site.output().dtype)) return integer_binary(multiply, lowering);
  if (is_float(site.output().dtype))
    return scaled(float_binary("multiply", lowering), multiply.scale);
  return logical_binary("minimum", lowering);
}

}  // namespace

template <>
bool supports(const Binary&, const Site& site) {
  return !site.input(1).quantization.axis();
}

template <>
ArrayId append(const Binary& binary, const ArrayIds& operands, const Lowering& lowering,
               Chain& chain) {
  return binary_function_of(binary, lowering).append(operands, lowering.site(), chain);
}

template <>
bool supports(const Multiply&, const Site&) {
  return true;
}

template <>
ArrayId append(const Multiply& multiply, const ArrayIds& operands, const Lowering& lowering,
               Chain& chain) {
  return binary_function_of(multiply, lowering).append(operands, lowering.site(), chain);
}

}  // namespace junco::backends::cpu
