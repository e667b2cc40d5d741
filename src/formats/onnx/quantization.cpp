#include <cmath>

#include "core/arithmetic.hpp"
#include "core/dtype.hpp"
#include "core/type.hpp"
#include "formats/onnx/operation.hpp"
#include "formats/onnx/tensors.hpp"
#include "ops/arguments.hpp"
#include "ops/elements.hpp"

// ONNX keeps scales apart from its integer tensors, and Junco keeps them in the type. So they are
// put on before Dequantize, and taken off after Quantize.

namespace junco::formats::onnx {
namespace {

enum Operand : std::size_t { data, scale, zero_point };

bool has_zero_point(const Operation& op) { return op.input(zero_point) != ir::no_value; }

/// The type that an attribute names, where 0 names none.
DType dtype_attribute(const Operation& op, std::string_view attribute, DType fallback) {
  const std::int64_t number = op.integer(attribute).value_or(0);
  return number == 0 ? fallback : dtype_from(number);
}

const Tensor& constant_operand(const Operation& op, Operand index) {
  const Tensor* constant = op.graph.constant(op.input(index));
  check<Unsupported>(constant != nullptr, "a {} that is not a constant is not supported",
                     index == scale ? "scale" : "zero point");
  return *constant;
}

std::vector<float> scales_of(const Operation& op) {
  std::vector<float> scales = ops::load<float>(constant_operand(op, scale));
  for (const float entry : scales) {
    check<Unsupported>(entry > 0 && std::isnormal(entry),
                       "scale {} is not supported: it must be a positive, normal number", entry);
  }
  return scales;
}

std::vector<std::int32_t> zero_points_of(const Operation& op, DType storage) {
  if (!has_zero_point(op)) return {};
  const Tensor& given = constant_operand(op, zero_point);
  check(given.dtype() == storage, "the zero point is {}, but the stored values are {}",
        given.dtype(), storage);
  check(given.elements() == op.type(scale).shape.elements(),
        "the scale has shape {}, but the zero point has {}", op.type(scale).shape, given.shape());
  const Ints wide = ops::load<std::int64_t>(given);
  return {wide.begin(), wide.end()};
}

void check_blocks(Shape blocks, int axis, std::int64_t block_size, const Shape& scales) {
  check(block_size > 0, "block size {} is negative", block_size);
  if (blocks[axis] != Shape::unknown) blocks[axis] = ceil_div(blocks[axis], block_size);
  check(are_compatible(blocks, scales), "blocks of {} need scales of shape {}, not {}", block_size,
        blocks, scales);
}

Quantization quantization_of(const Operation& op, DType storage) {
  std::vector<float> scales = scales_of(op);
  std::vector<std::int32_t> zero_points = zero_points_of(op, storage);
  const Shape shape = op.type(scale).shape;
  const std::int64_t block_size = op.integer("block_size").value_or(0);
  if (scales.size() == 1 && block_size == 0) {
    return {scales[0], zero_points.empty() ? 0 : zero_points[0]};
  }
  const int axis = ops::resolve_axis(op.integer("axis").value_or(1), op.rank(data));
  if (block_size == 0) {
    check(shape.rank() == 1, "expected a list of scales, but found shape {}", shape);
    return Quantization::per_axis(axis, std::move(scales), std::move(zero_points));
  }
  check_blocks(op.type(data).shape, axis, block_size, shape);
  return Quantization::per_block(axis, block_size, std::move(scales), std::move(zero_points));
}

ir::ValueId operand_as(const Operation& op, Operand index, DType dtype) {
  return op.type(index).dtype == dtype ? op.input(index) : op.add(Cast{dtype}, {op.input(index)});
}

Results quantize(const Operation& op) {
  const DType implied = has_zero_point(op) ? op.type(zero_point).dtype : DType::u8;
  const DType storage = dtype_attribute(op, "output_dtype", implied);
  check(is_integer(storage) && size_of(storage) <= 2, "cannot quantize to {}", storage);
  Quantization quantization = quantization_of(op, storage);
  const DType precision = dtype_attribute(op, "precision", op.type(scale).dtype);
  ir::ValueId x = operand_as(op, data, precision);
  if (precision != DType::f32) {  // in which Quantize divides
    check<Unsupported>(is_float(precision) && is_per_tensor(quantization),
                       "dividing by {} scales in {} is not supported", quantization.scales().size(),
                       precision);
    const ir::ValueId divisor = op.add(Reshape{}, {operand_as(op, scale, precision)});
    x = op.add(Binary{BinaryKind::divide}, {x, divisor});
    quantization = {1, quantization.zero_point()};
  }
  return {op.with_quantization(op.add(Quantize{{storage, quantization}}, {x}), {})};
}

Results dequantize(const Operation& op) {
  const DType storage = op.type(data).dtype;
  check(is_integer(storage) && (size_of(storage) <= 2 || storage == DType::i32),
        "cannot dequantize {}", storage);
  const ir::ValueId x = op.with_quantization(op.input(data), quantization_of(op, storage));
  return {op.add(Dequantize{dtype_attribute(op, "output_dtype", op.type(scale).dtype)}, {x})};
}

constexpr Converter converters[] = {
    // `saturate` bears only on 8-bit floats.
    {"QuantizeLinear", 10, quantize, "axis block_size output_dtype precision saturate", 2, 3},
    {"DequantizeLinear", 10, dequantize, "axis block_size output_dtype", 2, 3},
};

}  // namespace

std::span<const Converter> quantization_converters() { return converters; }

}  // namespace junco::formats::onnx
