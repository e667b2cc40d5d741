#include "formats/onnx/converters/quantized/quantization.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "core/check.hpp"
#include "core/dtype.hpp"
#include "core/packed_numbers.hpp"
#include "core/type.hpp"
#include "formats/common.hpp"
#include "formats/movement.hpp"
#include "formats/onnx/converters/windows/window.hpp"
#include "formats/onnx/file/tensors.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/elements.hpp"

namespace junco::formats::onnx {
namespace {

/// The type that an attribute names, where 0 names none.
DType dtype_attribute(const Operation& op, std::string_view attribute, DType fallback) {
  const std::int64_t number = op.integer(attribute).value_or(0);
  return number == 0 ? fallback : dtype_from(number);
}

bool is_single(const Shape& shape) { return shape.is_static() && shape.elements() == 1; }

int axis_of(const Scaling& scaling, const Shape& x) {
  if (!x.has_rank()) throw UnknownRank();
  return ops::resolve_axis(scaling.axis, x.rank());
}

/// The axis along which the blocks lie, after checking that there is a parameter for each.
int block_axis(const Scaling& scaling, Shape blocks, const Shape& parameters) {
  const std::int64_t size = scaling.block_size;
  check(size > 0, "block size {} is negative", size);
  const int axis = axis_of(scaling, blocks);
  if (blocks[axis] != Shape::unknown) blocks[axis] = ceil_div(blocks[axis], size);
  check(are_compatible(blocks, parameters), "blocks of {} need scales of shape {}, not {}", size,
        blocks, parameters);
  return axis;
}

/// A scale or a zero point, in a shape that broadcasts to `x`.
Term placed(const Term& parameter, const Scaling& scaling, const Term& x) {
  const Shape shape = parameter.type().shape;
  if (scaling.block_size != 0) {
    const int axis = block_axis(scaling, x.type().shape, shape);
    const Term size = Term::list(x.emitter(), {scaling.block_size});
    return parameter.then(Gather{axis}, {count_to(x.extent(axis)) / size});
  }
  if (is_single(shape)) return as_scalar(parameter);
  check(shape.rank() <= 1, "expected a list of scales, but found shape {}", shape);
  // A list of unknown length, for a tensor that lacks the axis, can only be one element.
  if (!shape.is_static() && scaling.axis >= x.rank()) return parameter.reshape({});
  Ints extents(x.rank() - axis_of(scaling, x.type().shape), 1);
  extents[0] = -1;
  return parameter.reshape(extents);
}

ir::ValueId placed_zero_point(const Scaling& scaling, const Term& x) {
  if (scaling.zero_point == ir::no_value) return ir::no_value;
  return placed({x.emitter(), scaling.zero_point}, scaling, x);
}

Scaling scaling_of(const Operation& op) {
  Scaling scaling = scaling_at(op, 1, op.integer("axis").value_or(1));
  scaling.block_size = op.integer("block_size").value_or(0);
  return scaling;
}

Results quantize(const Operation& op) {
  const DType storage = dtype_attribute(op, "output_dtype", storage_at(op, 2, DType::u8));
  check(is_integer(storage) && size_of(storage) <= 2, "cannot quantize to {}", storage);
  const Scaling scaling = scaling_of(op);
  const DType precision = dtype_attribute(op, "precision", scaling.scale.dtype());
  check<Unsupported>(is_float(precision), "dividing by scales in {} is not supported", precision);
  const auto in_precision = [&](const Term& value) {
    return value.dtype() == precision ? value : value.rounded_to(precision);
  };
  const Term x = in_precision(op[0]);
  if (precision == DType::f32) return {quantized(x, scaling, storage)};

  // Quantize divides in float32.
  const Term steps = (x / placed(in_precision(scaling.scale), scaling, x)).rounded_to(precision);
  const Term whole = steps.then(UnaryKind::round).cast(DType::f32);
  return {whole.then(Quantize{{storage}}, {whole.like(1), placed_zero_point(scaling, x)})};
}

Results dequantize(const Operation& op) {
  const DType storage = op.type(0).dtype;
  check(is_integer(storage) && size_of(storage) <= 4, "cannot dequantize {}", storage);
  const DType to = dtype_attribute(op, "output_dtype", op.type(1).dtype);
  return {dequantized(op[0], scaling_of(op), to)};
}

Results dynamic_quantize(const Operation& op) {
  const auto [stored, scaling] = quantized_to_fit(op[0]);
  return {stored, scaling.scale, scaling.zero_point};
}

constexpr Converter quantization_table[] = {
    // `saturate` bears only on 8-bit floats.
    {"QuantizeLinear", 10, quantize, "axis block_size output_dtype precision saturate", 2, 3},
    {"DequantizeLinear", 10, dequantize, "axis block_size output_dtype", 2, 3},
    {"com.microsoft.QuantizeLinear", 1, quantize, "axis", 2, 3},
    {"com.microsoft.DequantizeLinear", 1, dequantize, "axis", 2, 3},
    {"DequantizePacked", 29, dequantize_packed, "format output_dtype shape"},
    {"DynamicQuantizeLinear", 11, dynamic_quantize, "", 1, 1, 3},
    {"QLinearConv", 10, linear_conv, conv_attributes, 8, 9},
    {"QLinearMatMul", 10, linear_matmul, "", 8},
    {"ConvInteger", 10, integer_conv, conv_attributes, 2, 4},
    {"MatMulInteger", 10, integer_matmul, "", 2, 4},
};

}  // namespace

Scaling scaling_at(const Operation& op, std::size_t scale, std::int64_t axis) {
  const Scaling scaling{op[scale], op.input(scale + 1), axis};
  if (scaling.zero_point == ir::no_value) return scaling;
  const Shape scales = op.type(scale).shape;
  const Shape zero_points = op.type(scale + 1).shape;
  check(!scales.is_static() || !zero_points.is_static() || is_single(zero_points) ||
            scales.elements() == zero_points.elements(),
        "the scale has shape {}, but the zero point has {}", scales, zero_points);
  return scaling;
}

std::optional<Quantization> constant_quantization(const Scaling& scaling,
                                                  const TensorType& stored) {
  const Tensor* scale = scaling.scale.constant();
  if (scale == nullptr || scale->elements() == 0 || !is_float(scale->dtype())) return {};
  std::vector<float> scales = ops::load<float>(*scale);
  if (!std::ranges::all_of(scales, [](float s) { return s > 0 && std::isnormal(s); })) return {};

  std::vector<std::int32_t> zero_points(scales.size());
  if (scaling.zero_point != ir::no_value) {
    const Tensor* given = emitter_of(scaling.scale).graph.constant(scaling.zero_point);
    if (given == nullptr) return {};
    check(given->dtype() == stored.dtype, "the zero point is {}, but the stored values are {}",
          given->dtype(), stored.dtype);
    if (given->dtype() == DType::u32 || given->elements() == 0) return {};
    const Ints wide = ops::load<std::int64_t>(*given);
    for (std::size_t i = 0; i < scales.size(); ++i) {
      zero_points[i] = static_cast<std::int32_t>(wide[i % wide.size()]);
    }
  }

  if (scaling.block_size != 0) {
    const int axis = block_axis(scaling, stored.shape, scale->shape());
    return Quantization::per_block(axis, scaling.block_size, std::move(scales),
                                   std::move(zero_points));
  }
  if (scales.size() == 1) return Quantization(scales[0], zero_points[0]);
  if (scale->shape().rank() != 1) return {};
  return Quantization::per_axis(axis_of(scaling, stored.shape), std::move(scales),
                                std::move(zero_points));
}

Term as_scalar(const Term& x) {
  const Shape shape = x.type().shape;
  if (!shape.has_rank()) {
    const Term kept = (product_of(x.shape()) != 1).cast(DType::i64) * Shape::max_rank;
    return x.reshape_to({x.shape().slice_between(0, Term::list(x.emitter(), {0}), kept)});
  }
  return shape.rank() > 0 && is_single(shape) ? x.reshape({}) : x;
}

// These two never fold, so that the fusion sees their nodes even where they serve constants.

Term quantized(const Term& x, const Scaling& scaling, DType storage) {
  const Emitter& op = emitter_of(x);
  if (const auto quantization = constant_quantization(scaling, {storage, x.type().shape})) {
    return {op, op.with_quantization(op.add(Quantize{{storage, *quantization}}, {x}), {})};
  }
  const Term scale = placed(scaling.scale, scaling, x);
  return {op, op.add(Quantize{{storage}}, {x, scale, placed_zero_point(scaling, x)})};
}

Term dequantized(const Term& stored, const Scaling& scaling, DType to) {
  const Emitter& op = emitter_of(stored);
  const bool is_large =
      scaling.block_size != 0 && scaling.scale.type().shape.elements() >= many_blocks;
  if (const auto quantization =
          is_large ? std::nullopt : constant_quantization(scaling, stored.type())) {
    return {op, op.add(Dequantize{to}, {op.with_quantization(stored, *quantization)})};
  }
  const Term scale = placed(scaling.scale, scaling, stored);
  return {op, op.add(Dequantize{to}, {stored, scale, placed_zero_point(scaling, stored)})};
}

Term unpacked_bytes(const Term& bytes, std::int64_t bits) {
  if (bits == 8) return bytes;
  const Tensor table({DType::u8, {256, 8 / bits}});
  for (std::int64_t i = 0; i < table.elements(); ++i) {
    const auto byte = static_cast<std::uint8_t>(i / (8 / bits));
    table.mutable_values<std::uint8_t>()[i] = packed_number(&byte, bits, i % (8 / bits));
  }
  const Term numbers = Term(bytes.emitter(), table).then(Gather{}, {bytes.cast(DType::i32)});
  return numbers.reshape_to({bytes.extents(0, -1), bytes.extent(-1) * (8 / bits)});
}

Term at_levels(const Term& numbers, List<float> levels) {
  return Term(numbers.emitter(), Tensor::of<float>({std::ssize(levels)}, levels))
      .then(Gather{}, {numbers.cast(DType::i32)});
}

DType storage_at(const Operation& op, std::size_t index, DType fallback) {
  return op.has(index) ? op.type(index).dtype : fallback;
}

Scaled quantized_to_fit(const Term& x) {
  check(x.dtype() == DType::f32, "expected float32 to quantize, but found {}", x.dtype());
  const Term flat = x.reshape({-1});
  const Term low = flat.reduce(ReduceKind::min, {0}).with(BinaryKind::minimum, x.like(0));
  const Term high = flat.reduce(ReduceKind::max, {0}).with(BinaryKind::maximum, x.like(0));
  const Term scale = (high == low).select(x.like(1), (high - low) / 255);
  const Quantize to_bytes{{DType::u8}};
  const Term zero_point = (-low).then(to_bytes, {scale});
  return {x.then(to_bytes, {scale, zero_point}), {scale, zero_point}};
}

std::span<const Converter> quantization_converters() { return quantization_table; }

}  // namespace junco::formats::onnx
