#include "ops/cast.hpp"

#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/elementwise/binary_function.hpp"
#include "core/dtype.hpp"

namespace junco::backends::cpu {
namespace {

/// Converts to false if no kernel does it.
Conversion kernel_for(DType from, DType to, const Lowering& lowering) {
  if (from == DType::boolean) from = DType::u8;
  const auto find = [&](std::string_view variant, DType dtype) {
    Conversion found = conversion(lowering, variant, {dtype});
    found.constants.scale = 1;
    return found;
  };
  if (from == DType::f32) {
    switch (to) {
      case DType::f16:
      case DType::bf16: return find("from_float32", to);
      case DType::i32: return find("cast_to_int32", from);
      case DType::f64: return find("cast_to_float64", from);
      case DType::boolean: return find("cast_to_bool", from);
      default: return {};
    }
  }
  if (to == DType::f32) return find(size_of(from) <= 2 ? "to_float32" : "cast_to_float32", from);
  if (!is_integer(from) || !is_integer(to)) return {};
  return size_of(from) < size_of(to) ? conversion_to(to, {from}, lowering)
                                     : conversion_from(from, {to}, lowering);
}

}  // namespace

template <>
bool supports(const Cast&, const Site&) {
  return true;
}

template <>
ArrayId append(const Cast& cast, const ArrayIds& operands, const Lowering& lowering, Chain& chain) {
  const DType from = lowering.site().input(0).dtype;
  if (const Conversion kernel = kernel_for(from, cast.to, lowering)) {
    return kernel.append(operands[0], size_of(cast.to), chain);
  }
  const auto run = [from, to = cast.to](const Arrays& arrays) {
    ops::cast_elements(from, arrays.inputs[0], to, arrays.output, arrays.count);
  };
  return chain.add({run, nullptr, size_of(cast.to), cost::elementwise::scalar_cast, "cast.scalar"},
                   operands[0]);
}

}  // namespace junco::backends::cpu
