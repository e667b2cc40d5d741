#include <algorithm>

#include "backends/opencl/ops/primitives.hpp"
#include "ops/support/exact.hpp"
#include "ops/support/quantized.hpp"

namespace junco::backends::opencl {
namespace {

/// What binary.cl and exact.cl know Multiply by.
constexpr int multiplication = -1;

bool is_among(BinaryKind kind, std::initializer_list<BinaryKind> kinds) {
  return std::ranges::count(kinds, kind) > 0;
}

std::vector<Operand> result_and_operands(Lowering& lowering) {
  std::vector<Operand> tensors = {lowering.output()};
  for (const ir::ValueId id : lowering.site().node.inputs) tensors.push_back(lowering.operand(id));
  return tensors;
}

/// An item takes one element.
void launch_plainly(Lowering& lowering, const char* kernel, int kind = 0) {
  const std::vector<Operand> tensors = result_and_operands(lowering);
  params::Elementwise parameters = elementwise(tensors, 1);
  parameters.kind = kind;
  lowering.launch({"binary", kernel}, tensors, parameters, parameters.layout.items);
}

/// A Binary is a Multiply of another kind, which has no scale.
void combine(Lowering& lowering, int kind, const Multiply& how) {
  const std::vector<Operand> tensors = result_and_operands(lowering);
  const TensorType& y = lowering.output().type;
  const bool takes_runs = y.quantization || is_narrow_float(y);
  params::Elementwise parameters =
      elementwise(tensors, takes_runs ? run_length : 1, lowering.activation());
  parameters.kind = kind;
  parameters.scale = how.scale;
  if (!is_float(y.dtype) && !y.quantization) {
    const ops::Fraction scale(how.scale);
    const params::ExactArithmetic exact{parameters,      how.overflow == Overflow::saturate,
                                        scale.numerator, scale.shift,
                                        scale.is_255th,  to_int(how.rounding)};
    return lowering.launch({"exact", "combine_integers"}, tensors, exact, parameters.layout.items);
  }
  if (y.quantization) {
    const float a = parameters.a.scale;
    const float b = parameters.b.scale;
    const float result = parameters.y.scale;
    parameters.scale = kind == multiplication ? ops::product_multiplier(a, b, result, how.scale)
                                              : ops::rescale_multiplier(a, result);
    parameters.b_scale = ops::rescale_multiplier(b, result);
  }
  const char* kernel = y.quantization ? "combine_quantized"
                       : takes_runs   ? "combine_floats"
                                      : "multiply_doubles";
  const bool is_long = kind != multiplication && calls_library(static_cast<BinaryKind>(kind));
  lowering.launch({"binary", kernel, {{"CALLS_LIBRARY", is_long}}}, tensors, parameters,
                  parameters.layout.items);
}

}  // namespace

bool calls_library(BinaryKind kind) {
  using enum BinaryKind;
  return is_among(kind, {power, modulo, remainder, atan2});
}

template <>
bool supports(const Binary& binary, const Site& site, const Traits&) {
  using enum BinaryKind;
  if (site.output().quantization) {
    // A device's own pow and atan2 would round differently.
    return is_plainly_quantized(site.input(1)) && !is_among(binary.kind, {power, atan2});
  }
  if (is_float(site.output().dtype)) return is_narrow_float(site.output());
  return !is_among(binary.kind, {power, shift_left, shift_right});
}

template <>
void lower(const Binary& binary, Lowering& lowering) {
  combine(lowering, to_int(binary.kind), {.overflow = binary.overflow});
}

template <>
bool supports(const Multiply&, const Site& site, const Traits& traits) {
  return site.output().dtype != DType::f64 || traits.has_doubles;
}

template <>
void lower(const Multiply& multiply, Lowering& lowering) {
  combine(lowering, multiplication, multiply);
}

template <>
bool supports(const Compare&, const Site& site, const Traits&) {
  return site.input(0).dtype != DType::f64;
}

template <>
void lower(const Compare& compare, Lowering& lowering) {
  launch_plainly(lowering, "compare", to_int(compare.kind));
}

template <>
bool supports(const Select&, const Site&, const Traits&) {
  return true;
}

template <>
void lower(const Select&, Lowering& lowering) {
  launch_plainly(lowering, "choose");
}

}  // namespace junco::backends::opencl
