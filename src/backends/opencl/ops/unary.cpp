#include <cmath>

#include "backends/opencl/ops/primitives.hpp"
#include "ops/support/activation.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/quantized.hpp"

// Functions of one tensor, and conversions.

namespace junco::backends::opencl {
namespace {

/// `result_for(stored)` is worked out here for every value that `x` can hold.
template <class Function>
void look_up(Lowering& lowering, const Operand& y, const Operand& x, const Function& result_for) {
  const IntegerRange range = range_of(x.type.dtype);
  std::vector<std::int32_t> table;
  for (std::int64_t stored = range.min; stored <= range.max; ++stored) {
    table.push_back(to_int(result_for(stored)));
  }
  const params::Elementwise parameters = elementwise({y, x});
  lowering.launch({"unary", "look_up"}, {y, x, lowering.upload(table)}, parameters,
                  parameters.layout.items);
}

void map_integers(Lowering& lowering, const Operand& y, const Operand& x,
                  const Activation& function) {
  const Tensor bounds({x.type.dtype, {2}});
  ops::store(std::vector{std::ceil(function.alpha), std::floor(function.beta)}, bounds);
  params::Elementwise parameters = elementwise({y, x}, 1);
  parameters.kind = to_int(function.kind);
  lowering.launch({"unary", "map_integers"},
                  {y, x, lowering.upload(ops::load<std::int64_t>(bounds))}, parameters,
                  parameters.layout.items);
}

void convert(Lowering& lowering, const char* kernel, const Operand& y, const Operand& x,
             const TensorType& stored, Operand scale, Operand zero_point) {
  if (!scale) {
    const Quantization& quantization = stored.quantization;
    Shape shape;
    for (int axis = quantization.axis().value_or(stored.shape.rank()); axis < stored.shape.rank();
         ++axis) {
      shape.push_back(shape.rank() == 0 ? stored.shape[axis] : 1);
    }
    scale = lowering.upload(Tensor::view({DType::f32, shape}, quantization.scales().data()));
    zero_point =
        lowering.upload(Tensor::view({DType::i32, shape}, quantization.zero_points().data()));
  }
  if (!zero_point) zero_point = upload_number(lowering, {DType::i32}, 0);
  const params::Elementwise parameters = elementwise({y, x, scale, zero_point});
  lowering.launch({"unary", kernel}, {y, x, scale, zero_point}, parameters,
                  parameters.layout.items);
}

/// For a type that `has_functions`.
void apply_function(Lowering& lowering, const Operand& y, const Operand& x,
                    const Activation& function) {
  if (x.type.quantization) {
    const ops::Quantizer from(x.type.encoding());
    const ops::Quantizer to(y.type.encoding());
    look_up(lowering, y, x,
            [&](std::int64_t stored) { return ops::apply_quantized(function, stored, from, to); });
  } else if (is_float(x.type.dtype)) {
    const params::Elementwise parameters = elementwise({y, x}, run_length, function);
    const int kind = function.kind == UnaryKind::clamp ? 0 : to_int(function.kind);
    lowering.launch({"unary", "map_floats", {{"FUNCTION", kind}}}, {y, x}, parameters,
                    parameters.layout.items);
  } else {
    map_integers(lowering, y, x, function);
  }
}

bool has_usable_scales(const Site& site, const TensorType& stored) {
  return site.id(1) != ir::no_value ? is_narrow_float(site.input(1))
                                    : stored.quantization.block_size() == 0;
}

}  // namespace

bool has_functions(const TensorType& type) {
  return type.quantization ? is_plainly_quantized(type) : type.dtype != DType::f64;
}

void quantize(Lowering& lowering, const Operand& y, const Operand& x, Operand scale,
              Operand zero_point) {
  convert(lowering, "quantize", y, x, y.type, std::move(scale), std::move(zero_point));
}

void dequantize(Lowering& lowering, const Operand& y, const Operand& x, Operand scale,
                Operand zero_point) {
  convert(lowering, "dequantize", y, x, x.type, std::move(scale), std::move(zero_point));
}

template <>
bool supports(const Unary&, const Site& site, const Traits&) {
  return has_functions(site.input(0)) && has_functions(site.output());
}

template <>
void lower(const Unary& unary, Lowering& lowering) {
  apply_function(lowering, lowering.output(), lowering.input(0), ops::function_of(unary));
}

template <>
bool supports(const Cast& cast, const Site& site, const Traits&) {
  const DType from = site.input(0).dtype;
  const bool would_round_twice = cast.to == DType::bf16 && is_integer(from) && size_of(from) > 2;
  return from != DType::f64 && cast.to != DType::f64 && !would_round_twice;
}

template <>
void lower(const Cast&, Lowering& lowering) {
  const Operand x = lowering.input(0);
  const params::Elementwise parameters = elementwise({lowering.output(), x});
  lowering.launch({"unary", "cast"}, {lowering.output(), x}, parameters, parameters.layout.items);
}

template <>
bool supports(const Quantize&, const Site& site, const Traits&) {
  const TensorType& x = site.input(0);
  if (x.quantization) return is_plainly_quantized(x) && is_plainly_quantized(site.output());
  return is_narrow_float(x) && size_of(site.output().dtype) <= 2 &&
         has_usable_scales(site, site.output());
}

template <>
void lower(const Quantize&, Lowering& lowering) {
  const Operand x = lowering.input(0);
  const Operand& y = lowering.output();
  if (!x.type.quantization) {
    Operand scale = lowering.input(1);
    return quantize(lowering, y, x, std::move(scale), lowering.input(2));
  }
  const ops::Quantizer from(x.type.encoding());
  const ops::Quantizer to(y.type.encoding());
  const float multiplier = ops::rescale_multiplier(from.scale, to.scale);
  look_up(lowering, y, x,
          [&](std::int64_t stored) { return to.requantize(stored - from.zero_point, multiplier); });
}

template <>
bool supports(const Dequantize&, const Site& site, const Traits&) {
  return is_narrow_float(site.output()) && site.input(0).dtype != DType::u32 &&
         has_usable_scales(site, site.input(0));
}

template <>
void lower(const Dequantize&, Lowering& lowering) {
  const Operand x = lowering.input(0);
  Operand scale = lowering.input(1);
  dequantize(lowering, lowering.output(), x, std::move(scale), lowering.input(2));
}

}  // namespace junco::backends::opencl
