#include "backends/cpu/elementwise/binary_function.hpp"

#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/elementwise/blocks.hpp"
#include "core/dtype.hpp"

namespace junco::backends::cpu {

ArrayId Conversion::append(ArrayId input, std::size_t element_bytes, Chain& chain) const {
  if (!kernel) return input;
  const auto run = [self = *this](const Arrays& arrays) {
    self(arrays.inputs[0], arrays.output, arrays.count);
  };
  return chain.add({run, kernel.entry, element_bytes, cost::elementwise::conversion}, input);
}

Conversion conversion(const Lowering& lowering, std::string_view variant,
                      const TensorType& stored) {
  kernels::ConvertArgs constants{};
  if (stored.quantization) {
    const IntegerRange range = range_of(stored.dtype);
    constants.scale = stored.quantization.scale();
    constants.zero_point = stored.quantization.zero_point();
    constants.low = static_cast<std::int32_t>(range.min);
    constants.high = static_cast<std::int32_t>(range.max);
  }
  return {lowering.find<kernels::ConvertArgs>(variant, stored.dtype), constants};
}

Conversion conversion_to(DType computed, const TensorType& stored, const Lowering& lowering) {
  switch (computed) {
    case DType::i32: return conversion(lowering, "to_int32", stored);
    case DType::i64: return conversion(lowering, "to_int64", stored);
    case DType::f32: return conversion(lowering, "to_float32", stored);
    default: return {};
  }
}

Conversion conversion_from(DType computed, const TensorType& stored, const Lowering& lowering) {
  switch (computed) {
    case DType::i32: return conversion(lowering, "from_int32", stored);
    case DType::i64: return conversion(lowering, "from_int64", stored);
    case DType::f32: return conversion(lowering, "from_float32", stored);
    default: return {};
  }
}

bool is_reused(const Site& site, std::size_t operand) {
  constexpr std::int64_t typical_block = 2048;
  const Shape& result = site.output().shape;
  const auto source = [&](std::size_t i) {
    return Source{site.id(i), 1, varying_axes(site.input(i).shape, result)};
  };
  const Blocks blocks(long_axes(result), {source(0), source(1)}, typical_block);
  return blocks.per_sweep() > 1 && blocks.layout_of(operand, 1).block_stride == 0;
}

ArrayId BinaryFunction::append(const ArrayIds& operands, const Site& site, Chain& chain) const {
  const ArrayId a = widen[0].append(operands[is_swapped ? 1 : 0], element_bytes, chain);
  const ArrayId b = widen[1].append(operands[is_swapped ? 0 : 1], element_bytes, chain);
  const std::size_t output_bytes = size_of(site.output().dtype);
  const auto calling = [&](const auto& function) {
    return [function, constants = arithmetic](const Arrays& arrays) {
      function({arrays.inputs[0], arrays.inputs[1], arrays.output, arrays.count, &constants});
    };
  };
  Call call{{}, kernel.entry, narrow ? element_bytes : output_bytes, cycles};
  if (kernel) {
    call.run = calling(kernel);
  } else {
    call.run = calling(scalar);
    call.name = "binary.scalar";
  }
  return narrow.append(chain.add(std::move(call), a, b), output_bytes, chain);
}

}  // namespace junco::backends::cpu
