#include <array>

#include "backends/cpu/formats.hpp"
#include "backends/cpu/lowering.hpp"
#include "kernels/elementwise.hpp"
#include "ops/quantized.hpp"

namespace junco::backends::cpu {
namespace {

using Table = std::array<std::uint8_t, 256>;

/// One call of a map kernel, less its addresses.
struct Mapping {
  std::string_view variant;
  float alpha = 0;
  Activation clamp = {};
  Table table = {};
};

std::string_view float_variant(UnaryKind kind) {
  switch (kind) {
    case UnaryKind::identity:
    case UnaryKind::clamp: return "clamp";
    case UnaryKind::leaky_relu: return "leaky_relu";
    case UnaryKind::sigmoid: return "sigmoid";
    case UnaryKind::tanh: return "tanh";
    case UnaryKind::hard_swish: return "hard_swish";
    default: return {};
  }
}

Table table_of(const Activation& function, const TensorType& from, const TensorType& to) {
  const ops::Quantizer input(from.encoding());
  const ops::Quantizer output(to.encoding());
  Table table{};
  for (std::int64_t stored = input.range.min; stored <= input.range.max; ++stored) {
    table[stored & 0xff] = ops::apply_quantized(function, stored, input, output) & 0xff;
  }
  return table;
}

void lower_mapping(const Mapping& mapping, ir::ValueId input, const TensorType& from,
                   Lowering& lowering) {
  const TensorType& to = lowering.site().output();
  const auto kernel = lowering.find<kernels::MapArgs>(mapping.variant, kernel_dtype(from));
  const kernels::MapArgs fixed{nullptr,
                               nullptr,
                               0,
                               mapping.alpha,
                               nullptr,
                               input_format(from),
                               output_format(to, mapping.clamp)};
  const auto input_size = static_cast<std::ptrdiff_t>(size_of(from.dtype));
  const auto output_size = static_cast<std::ptrdiff_t>(size_of(to.dtype));
  const Split split = split_work(to.shape.elements(), 0.4, lowering.threads(), buffer_alignment);
  const auto run = [=, table = mapping.table](const Task& task) {
    const std::int64_t begin = split.begin(task.index);
    kernels::MapArgs args = fixed;
    args.input = task.input(0) + begin * input_size;
    args.output = task.output() + begin * output_size;
    args.count = split.end(task.index) - begin;
    args.table = table.data();
    kernel(args);
  };
  lowering.emit(
      {.inputs = {input}, .run = run, .in_place_inputs = input_size == output_size ? 1U : 0U},
      split, {kernel.entry});
}

void lower_mapping(const Mapping& mapping, Lowering& lowering) {
  lower_mapping(mapping, lowering.site().id(0), lowering.site().input(0), lowering);
}

}  // namespace

void lower_function(const Activation& function, ir::ValueId input, const TensorType& from,
                    Lowering& lowering) {
  const Mapping mapping = is_bytes(from)
                              ? Mapping{.variant = "look_up",
                                        .table = table_of(function, from, lowering.site().output())}
                              : Mapping{float_variant(function.kind), function.alpha, function};
  lower_mapping(mapping, input, from, lowering);
}

template <>
bool supports(const Unary& unary, const Site& site) {
  return !float_variant(unary.kind).empty() && are_floats_or_bytes({site.input(0), site.output()});
}

template <>
void lower(const Unary& unary, Lowering& lowering) {
  const Site site = lowering.site();
  lower_function({unary.kind, unary.alpha, unary.beta}, site.id(0), site.input(0), lowering);
}

template <>
bool supports(const Quantize&, const Site& site) {
  return (site.input(0).dtype == DType::f32 || is_bytes(site.input(0))) && is_bytes(site.output());
}

template <>
void lower(const Quantize& quantize, Lowering& lowering) {
  const Quantization& from = lowering.site().input(0).quantization;
  const float scale = quantize.to.quantization.scale();
  lower_mapping(from ? Mapping{"requantize", ops::rescale_multiplier(from.scale(), scale)}
                     : Mapping{"quantize", scale},
                lowering);
}

template <>
bool supports(const Dequantize& dequantize, const Site& site) {
  return is_bytes(site.input(0)) && dequantize.to == DType::f32;
}

template <>
void lower(const Dequantize&, Lowering& lowering) {
  lower_mapping({"dequantize", lowering.site().input(0).quantization.scale()}, lowering);
}

}  // namespace junco::backends::cpu
