#include <array>
#include <bit>

#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/elementwise/binary_function.hpp"
#include "core/dtype.hpp"
#include "junco/ops/names.hpp"

namespace junco::backends::cpu {
namespace {

/// One with kernels, in which the operands keep their order.
DType type_to_compare_in(const TensorType& type) {
  if (type.dtype == DType::f64 || type.dtype == DType::u64) return type.dtype;
  if (type.quantization || is_float(type.dtype)) return DType::f32;
  return type.dtype == DType::i64 || type.dtype == DType::u32 ? DType::i64 : DType::i32;
}

Comparison mirrored(Comparison kind) {
  if (kind == Comparison::greater) return Comparison::less;
  return kind == Comparison::greater_equal ? Comparison::less_equal : kind;
}

}  // namespace

template <>
bool supports(const Compare&, const Site&) {
  return true;
}

template <>
ArrayId append(const Compare& compare, const ArrayIds& operands, const Lowering& lowering,
               Chain& chain) {
  const Site site = lowering.site();
  const DType dtype = type_to_compare_in(site.input(0));
  const Comparison kind = mirrored(compare.kind);
  BinaryFunction function{.kernel = lowering.find<kernels::BinaryArgs>(junco::name_of(kind), dtype),
                          .is_swapped = kind != compare.kind,
                          .element_bytes = size_of(dtype)};
  for (std::size_t i = 0; i < 2; ++i) {
    TensorType type = site.input(function.is_swapped ? 1 - i : i);
    if (type.dtype == DType::boolean) type.dtype = DType::u8;
    function.widen[i] = conversion_to(dtype, type, lowering);
  }
  return function.append(operands, site, chain);
}

template <>
bool supports(const Select&, const Site&) {
  return true;
}

template <>
ArrayId append(const Select&, const ArrayIds& operands, const Lowering& lowering, Chain& chain) {
  const std::size_t size = size_of(lowering.site().output().dtype);
  static constexpr std::array by_size = {DType::u8, DType::u16, DType::u32, DType::u64};
  const auto kernel = lowering.find<kernels::SelectArgs>("select", by_size[std::countr_zero(size)]);
  const auto run = [kernel](const Arrays& arrays) {
    const auto& [condition, a, b] = arrays.inputs;
    kernel({condition, a, b, arrays.output, arrays.count});
  };
  return chain.add({run, kernel.entry, size, cost::elementwise::select}, operands[0], operands[1],
                   operands[2]);
}

}  // namespace junco::backends::cpu
