#include "backends/cpu/elementwise/scaling.hpp"

#include <cstring>

#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/elementwise/binary_function.hpp"
#include "backends/cpu/formats.hpp"
#include "core/dtype.hpp"

namespace junco::backends::cpu {
namespace {

bool quantizes(const Site& site) { return site.node.op.as<Quantize>() != nullptr; }

const TensorType& stored_type(const Site& site) {
  return quantizes(site) ? site.output() : site.input(0);
}

// Every element of a scale's array is the same, as is every zero point.

template <class T>
T first_of(const std::byte* array) {
  T value;
  std::memcpy(&value, array, sizeof value);
  return value;
}

std::int32_t zero_point_in(const std::byte* array, DType dtype) {
  if (array == nullptr) return 0;
  switch (dtype) {
    case DType::i8: return first_of<std::int8_t>(array);
    case DType::u8: return first_of<std::uint8_t>(array);
    case DType::i16: return first_of<std::int16_t>(array);
    default: return first_of<std::uint16_t>(array);
  }
}

Call quantize_to_bytes(DType dtype, const Lowering& lowering) {
  const auto kernel = lowering.find<kernels::MapArgs>("quantize", DType::f32);
  const auto run = [=, format = output_format({dtype, {}, {1, 0}})](const Arrays& arrays) {
    const auto& [input, scale, zero_point] = arrays.inputs;
    kernels::MapArgs args{};
    args.input = input;
    args.output = arrays.output;
    args.count = arrays.count;
    args.alpha = first_of<float>(scale);
    args.output_format = format;
    args.output_format.zero_point += zero_point_in(zero_point, dtype);
    kernel(args);
  };
  return {run, kernel.entry, 1, cost::elementwise::quantization};
}

Call convert(const Site& site, const Lowering& lowering) {
  const DType stored = stored_type(site).dtype;
  const Conversion prototype =
      conversion(lowering, quantizes(site) ? "from_float32" : "to_float32", {stored, {}, {1, 0}});
  const auto run = [=](const Arrays& arrays) {
    const auto& [input, scale, zero_point] = arrays.inputs;
    Conversion convert = prototype;
    convert.constants.scale = first_of<float>(scale);
    convert.constants.zero_point = zero_point_in(zero_point, stored);
    convert(input, arrays.output, arrays.count);
  };
  return {run, prototype.kernel.entry, size_of(site.output().dtype),
          cost::elementwise::scaled_conversion};
}

}  // namespace

bool supports_scaling(const Site& site) {
  const auto is_single = [&](std::size_t operand) {
    return site.id(operand) == ir::no_value || site.input(operand).shape.elements() == 1;
  };
  const DType real = quantizes(site) ? site.input(0).dtype : site.output().dtype;
  return real == DType::f32 && site.input(1).dtype == DType::f32 &&
         size_of(stored_type(site).dtype) <= 2 && is_single(1) && is_single(2);
}

ArrayId append_scaling(const ArrayIds& operands, const Lowering& lowering, Chain& chain) {
  const Site site = lowering.site();
  const DType result = site.output().dtype;
  return chain.add(is_8_bit(result) ? quantize_to_bytes(result, lowering) : convert(site, lowering),
                   operands[0], operands[1], operands[2]);
}

}  // namespace junco::backends::cpu
