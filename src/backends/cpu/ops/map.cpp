#include <algorithm>
#include <cmath>
#include <memory>

#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/elementwise/binary_function.hpp"
#include "backends/cpu/elementwise/byte_tables.hpp"
#include "backends/cpu/elementwise/scaling.hpp"
#include "backends/cpu/formats.hpp"
#include "core/dtype.hpp"
#include "junco/ops/names.hpp"
#include "ops/support/activation.hpp"
#include "ops/support/convert.hpp"
#include "ops/support/quantized.hpp"

namespace junco::backends::cpu {
namespace {

using kernels::MapArgs;

/// A function of each element: `widen`, then `kernel` or `scalar`, then `narrow`. Any may be empty.
struct Mapping {
  kernels::Kernel<MapArgs> kernel = {};
  MapArgs constants = {};
  std::function<void(const MapArgs&)> scalar = {};
  Conversion widen = {};
  Conversion narrow = {};

  ArrayId append(ArrayId array, const Site& site, Chain& chain) const {
    const std::size_t output_bytes = size_of(site.output().dtype);
    const std::size_t bytes = narrow ? sizeof(float) : output_bytes;
    const auto calling = [&](const auto& function) {
      return [function, prototype = constants](const Arrays& arrays) {
        MapArgs args = prototype;
        args.input = arrays.inputs[0];
        args.output = arrays.output;
        args.count = arrays.count;
        function(args);
      };
    };
    array = widen.append(array, sizeof(float), chain);
    if (kernel) {
      array = chain.add({calling(kernel), kernel.entry, bytes, cost::elementwise::map}, array);
    } else if (scalar) {
      array = chain.add(
          {calling(scalar), nullptr, bytes, cost::elementwise::scalar_map, "map.scalar"}, array);
    }
    return narrow.append(array, output_bytes, chain);
  }
};

template <class From, class To, class Function>
auto scalar_loop(const Function& function) {
  return [=](const MapArgs& args) {
    const auto* input = reinterpret_cast<const From*>(args.input);
    auto* output = reinterpret_cast<To*>(args.output);
    for (std::int64_t i = 0; i < args.count; ++i) output[i] = static_cast<To>(function(input[i]));
  };
}

/// The stored results, by the low bits of the stored operand.
template <class Entry>
auto table_of(const Activation& function, const TensorType& from, const TensorType& to) {
  const ops::Quantizer input(from.encoding());
  const ops::Quantizer output(to.encoding());
  const std::int64_t mask = input.range.max - input.range.min;
  auto table = std::make_shared<std::vector<Entry>>(mask + 1);
  for (std::int64_t stored = input.range.min; stored <= input.range.max; ++stored) {
    (*table)[stored & mask] =
        static_cast<Entry>(ops::apply_quantized(function, stored, input, output));
  }
  return table;
}

template <class From, class To>
Mapping scalar_look_up(const Activation& function, const TensorType& from, const TensorType& to) {
  const auto table = table_of<To>(function, from, to);
  return {.scalar = scalar_loop<From, To>([table](From stored) { return (*table)[stored]; })};
}

/// With 16 bits on at least one side.
Mapping wide_look_up(const Activation& function, const TensorType& from, const TensorType& to) {
  using std::uint16_t, std::uint8_t;
  if (is_8_bit(from.dtype)) return scalar_look_up<uint8_t, uint16_t>(function, from, to);
  return is_8_bit(to.dtype) ? scalar_look_up<uint16_t, uint8_t>(function, from, to)
                            : scalar_look_up<uint16_t, uint16_t>(function, from, to);
}

Mapping integer_mapping(const Activation& function, DType dtype, const Lowering& lowering) {
  if (function.kind != UnaryKind::clamp || dtype == DType::boolean) {
    return {.scalar = [=](const MapArgs& args) {
      ops::apply_to_integers(function, dtype, args.input, args.output, args.count);
    }};
  }
  Mapping mapping{.kernel = lowering.find<MapArgs>("clamp", dtype)};
  visit_dtype(dtype, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      mapping.constants.bounds[0] = ops::convert<T>(std::ceil(function.alpha));
      mapping.constants.bounds[1] = ops::convert<T>(std::floor(function.beta));
    }
  });
  return mapping;
}

Mapping float_mapping(const Activation& function, const TensorType& type,
                      const Lowering& lowering) {
  const auto real = [function](double x) { return ops::apply_real(function, x); };
  if (type.dtype == DType::f64) {
    return {.kernel = lowering.find<MapArgs>(junco::name_of(function.kind), DType::f64),
            .scalar = scalar_loop<double, double>(real)};
  }
  Mapping mapping{.kernel = lowering.find<MapArgs>(junco::name_of(function.kind), DType::f32),
                  .widen = conversion(lowering, "to_float32", type),
                  .narrow = conversion(lowering, "from_float32", type)};
  mapping.constants.alpha = function.alpha;
  mapping.constants.beta = function.beta;
  if (!mapping.kernel) mapping.scalar = scalar_loop<float, float>(real);
  return mapping;
}

/// One of the map kernels between bytes and floats.
Mapping byte_mapping(std::string_view variant, float alpha, const Lowering& lowering) {
  const Site site = lowering.site();
  Mapping mapping{.kernel = lowering.find<MapArgs>(variant, kernel_dtype(site.input(0)))};
  mapping.constants.alpha = alpha;
  mapping.constants.input_format = input_format(site.input(0));
  mapping.constants.output_format = output_format(site.output());
  return mapping;
}

/// Whether a convert kernel turns it into float32 and back, or it is float32 already.
bool converts_to_float32(const TensorType& type) {
  if (!type.quantization) return is_float(type.dtype) && type.dtype != DType::f64;
  return size_of(type.dtype) <= 2 && !type.quantization.axis();
}

Mapping through_float32(const Lowering& lowering) {
  return {.widen = conversion(lowering, "to_float32", lowering.site().input(0)),
          .narrow = conversion(lowering, "from_float32", lowering.site().output())};
}

}  // namespace

ArrayId append_function(const Activation& function, ArrayId input, const TensorType& from,
                        const Lowering& lowering, Chain& chain) {
  const Site site = lowering.site();
  const TensorType& to = site.output();
  if (from.quantization && is_8_bit(from.dtype) && is_8_bit(to.dtype)) {
    ByteTable table;
    std::ranges::copy(*table_of<std::uint8_t>(function, from, to), table.begin());
    return append_look_up(table, input, lowering, chain);
  }
  if (from.quantization) return wide_look_up(function, from, to).append(input, site, chain);
  if (function.kind == UnaryKind::identity) return input;
  const Mapping mapping = is_float(from.dtype) ? float_mapping(function, from, lowering)
                                               : integer_mapping(function, from.dtype, lowering);
  return mapping.append(input, site, chain);
}

template <>
bool supports(const Unary&, const Site&) {
  return true;
}

template <>
ArrayId append(const Unary& unary, const ArrayIds& operands, const Lowering& lowering,
               Chain& chain) {
  return append_function(ops::function_of(unary), operands[0], lowering.site().input(0), lowering,
                         chain);
}

template <>
bool supports(const Quantize&, const Site& site) {
  if (has_scale_operand(site)) return supports_scaling(site);
  return converts_to_float32(site.input(0)) && converts_to_float32(site.output());
}

template <>
ArrayId append(const Quantize& quantize, const ArrayIds& operands, const Lowering& lowering,
               Chain& chain) {
  const Site site = lowering.site();
  if (has_scale_operand(site)) return append_scaling(operands, lowering, chain);
  const TensorType& from = site.input(0);
  const float scale = quantize.to.quantization.scale();
  const bool is_direct = from.dtype == DType::f32 && is_per_tensor_int8(site.output());
  Mapping mapping =
      is_direct ? byte_mapping("quantize", scale, lowering) : through_float32(lowering);
  if (from.quantization) {
    mapping.widen.constants.scale = ops::rescale_multiplier(from.quantization.scale(), scale);
    mapping.narrow.constants.scale = 1;
  }
  return mapping.append(operands[0], site, chain);
}

template <>
bool supports(const Dequantize&, const Site& site) {
  if (has_scale_operand(site)) return supports_scaling(site);
  return converts_to_float32(site.input(0)) && converts_to_float32(site.output());
}

template <>
ArrayId append(const Dequantize& dequantize, const ArrayIds& operands, const Lowering& lowering,
               Chain& chain) {
  const Site site = lowering.site();
  if (has_scale_operand(site)) return append_scaling(operands, lowering, chain);
  const TensorType& from = site.input(0);
  const bool is_direct = is_per_tensor_int8(from) && dequantize.to == DType::f32;
  const Mapping mapping = is_direct
                              ? byte_mapping("dequantize", from.quantization.scale(), lowering)
                              : through_float32(lowering);
  return mapping.append(operands[0], site, chain);
}

}  // namespace junco::backends::cpu
