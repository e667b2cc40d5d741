#include <cmath>
#include <memory>

#include "backends/cpu/formats.hpp"
#include "backends/cpu/pipeline.hpp"
#include "backends/cpu/scaling.hpp"
#include "core/dtype.hpp"
#include "ops/activation.hpp"
#include "ops/convert.hpp"
#include "ops/names.hpp"
#include "ops/quantized.hpp"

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
  std::shared_ptr<const void> table = {};  ///< what `constants.table` points into

  bool has_function() const { return kernel || scalar; }

  void apply(const std::byte* input, std::byte* output, std::int64_t count) const {
    MapArgs args = constants;
    args.input = input;
    args.output = output;
    args.count = count;
    kernel ? kernel(args) : scalar(args);
  }

  /// `floats` has room for `count` of them.
  void apply_converted(const std::byte* input, std::byte* output, std::int64_t count,
                       std::byte* floats) const {
    if (widen) {
      std::byte* widened = has_function() || narrow ? floats : output;
      widen(input, widened, count);
      input = widened;
    }
    if (has_function()) apply(input, narrow ? floats : output, count);
    if (narrow) narrow(has_function() ? floats : input, output, count);
  }
};

void lower_mapping(const Mapping& mapping, ir::ValueId input, const TensorType& from,
                   Lowering& lowering) {
  const TensorType& to = lowering.site().output();
  const auto input_size = static_cast<std::ptrdiff_t>(size_of(from.dtype));
  const auto output_size = static_cast<std::ptrdiff_t>(size_of(to.dtype));
  const Split split = split_work(to.shape.elements(), mapping.scalar ? 20 : 0.4, lowering.threads(),
                                 buffer_alignment);
  const bool converts = mapping.widen || mapping.narrow;
  const auto run = [=](const Task& task) {
    const std::int64_t end = split.end(task.index);
    const std::int64_t block = converts ? block_bytes / 4 : end;
    for (std::int64_t i = split.begin(task.index); i < end; i += block) {
      mapping.apply_converted(task.input(0) + i * input_size, task.output() + i * output_size,
                              std::min(block, end - i), task.scratch);
    }
  };
  lowering.emit({.kernel = mapping.scalar ? "map.scalar" : "",
                 .inputs = {input},
                 .run = run,
                 .scratch_bytes = converts ? std::size_t{block_bytes} : 0,
                 .in_place_inputs = input_size == output_size ? 1U : 0U},
                split,
                {mapping.kernel.entry, mapping.widen.kernel.entry, mapping.narrow.kernel.entry});
}

void lower_mapping(const Mapping& mapping, Lowering& lowering) {
  lower_mapping(mapping, lowering.site().id(0), lowering.site().input(0), lowering);
}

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

Mapping quantized_mapping(const Activation& function, const TensorType& from,
                          const Lowering& lowering) {
  using std::uint16_t, std::uint8_t;
  const TensorType& to = lowering.site().output();
  if (!is_8_bit(from.dtype)) {
    return is_8_bit(to.dtype) ? scalar_look_up<uint16_t, uint8_t>(function, from, to)
                              : scalar_look_up<uint16_t, uint16_t>(function, from, to);
  }
  if (!is_8_bit(to.dtype)) return scalar_look_up<uint8_t, uint16_t>(function, from, to);
  const auto table = table_of<uint8_t>(function, from, to);
  Mapping mapping{.kernel = lowering.find<MapArgs>("look_up", DType::u8), .table = table};
  mapping.constants.table = table->data();
  return mapping;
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
  if (type.dtype == DType::f64) return {.scalar = scalar_loop<double, double>(real)};
  Mapping mapping{.kernel = lowering.find<MapArgs>(ops::name_of(function.kind), DType::f32),
                  .widen = conversion(lowering, "to_float32", type),
                  .narrow = conversion(lowering, "from_float32", type)};
  mapping.constants.alpha = function.alpha;
  mapping.constants.beta = function.beta;
  if (!mapping.kernel) mapping.scalar = scalar_loop<float, float>(real);
  return mapping;
}

/// One of the map kernels with bytes on either side.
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

void lower_function(const Activation& function, ir::ValueId input, const TensorType& from,
                    Lowering& lowering) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const Activation plain =
      function.kind == UnaryKind::identity ? Activation::clamp(-infinity, infinity) : function;
  const auto mapping = [&] {
    if (from.quantization) return quantized_mapping(function, from, lowering);
    if (is_float(from.dtype)) return float_mapping(plain, from, lowering);
    return integer_mapping(plain, from.dtype, lowering);
  };
  lower_mapping(mapping(), input, from, lowering);
}

template <>
bool supports(const Unary&, const Site&) {
  return true;
}

template <>
void lower(const Unary& unary, Lowering& lowering) {
  const Site site = lowering.site();
  lower_function(ops::function_of(unary), site.id(0), site.input(0), lowering);
}

template <>
bool supports(const Quantize&, const Site& site) {
  if (has_scale_operand(site)) return supports_scaling(site);
  return converts_to_float32(site.input(0)) && converts_to_float32(site.output());
}

template <>
void lower(const Quantize& quantize, Lowering& lowering) {
  if (has_scale_operand(lowering.site())) return lower_scaling(lowering);
  const Site site = lowering.site();
  const TensorType& from = site.input(0);
  const float scale = quantize.to.quantization.scale();
  if (!from.quantization) {
    const bool is_direct = from.dtype == DType::f32 && is_bytes(site.output());
    return lower_mapping(
        is_direct ? byte_mapping("quantize", scale, lowering) : through_float32(lowering),
        lowering);
  }
  const float multiplier = ops::rescale_multiplier(from.quantization.scale(), scale);
  if (is_bytes(from) && is_bytes(site.output())) {
    return lower_mapping(byte_mapping("requantize", multiplier, lowering), lowering);
  }
  Mapping mapping = through_float32(lowering);
  mapping.widen.constants.scale = multiplier;
  mapping.narrow.constants.scale = 1;
  lower_mapping(mapping, lowering);
}

template <>
bool supports(const Dequantize&, const Site& site) {
  if (has_scale_operand(site)) return supports_scaling(site);
  return converts_to_float32(site.input(0)) && converts_to_float32(site.output());
}

template <>
void lower(const Dequantize& dequantize, Lowering& lowering) {
  if (has_scale_operand(lowering.site())) return lower_scaling(lowering);
  const TensorType& from = lowering.site().input(0);
  const bool is_direct = is_bytes(from) && dequantize.to == DType::f32;
  lower_mapping(is_direct ? byte_mapping("dequantize", from.quantization.scale(), lowering)
                          : through_float32(lowering),
                lowering);
}

}  // namespace junco::backends::cpu
