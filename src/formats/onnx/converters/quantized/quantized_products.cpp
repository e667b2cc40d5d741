#include <functional>

#include "core/check.hpp"
#include "core/dtype.hpp"
#include "core/type.hpp"
#include "formats/onnx/converters/product.hpp"
#include "formats/onnx/converters/quantized/quantization.hpp"
#include "formats/onnx/converters/windows/window.hpp"
#include "formats/ranks.hpp"

namespace junco::formats::onnx {
namespace {

using IdList = List<ir::ValueId>;

/// Adds a Conv or a MatMul of `x` and `weights`, with its field `output` and its further operands.
/// The last axis of the result has the output channels.
using Product = std::function<Term(const Term& x, const Term& weights,
                                   const std::optional<Encoding>& output, IdList others)>;

template <class Node>
Node with_output(Node node, const std::optional<Encoding>& output) {
  node.output = output;
  return node;
}

Product product_of(const MatMul& node) {
  return [=](const Term& a, const Term& b, const std::optional<Encoding>& output, IdList others) {
    return matrix_product(with_output(node, output), a, b, others);
  };
}

/// For operands that are channels-last.
Product product_of(const Conv& node) {
  return [=](const Term& x, const Term& w, const std::optional<Encoding>& output, IdList others) {
    std::vector<ir::ValueId> operands = {w};
    operands.insert(operands.end(), others.begin(), others.end());
    return x.then(with_output(node, output), operands);
  };
}

Term bytes_at(const Operation& op, std::size_t index) {
  const DType dtype = op[index].dtype();
  check(is_8_bit(dtype), "operand {} must be int8 or uint8, not {}", index, dtype);
  return op[index];
}

/// Operand `index`, which its scale and its zero point follow.
Scaled scaled_at(const Operation& op, std::size_t index, std::int64_t axis = 0) {
  return {bytes_at(op, index), scaling_at(op, index + 1, axis)};
}

/// A list has an entry for each row of the product.
Term by_rows(const Term& parameter, const Scaled& weights) {
  const Term x = as_scalar(parameter);
  const Term is_list = has_rank(x, 1);
  if (is_list.known() == Ints{0}) return x;
  const Term has_columns = 1 - has_rank(weights.stored, 1);
  return unsqueeze_if(is_list * has_columns, x, 1);
}

Term sums_of(const Product& product, const Scaled& x, const Scaled& w, ir::ValueId bias) {
  return product(x.stored, w.stored, {}, {bias, x.scaling.zero_point, w.scaling.zero_point});
}

/// What a sum of 1 is worth.
Term unit_of(const Scaled& x, const Scaled& w) {
  return by_rows(x.scaling.scale, w).cast(DType::f32) * as_scalar(w.scaling.scale).cast(DType::f32);
}

Term real_of(const Term& sums, const Term& unit) { return sums.cast(DType::f32) * unit; }

/// The steps of a quantized node's requantization, one by one.
Term requantized(const Term& sums, const Scaled& x, const Scaled& w, const Scaling& y,
                 DType storage) {
  const Term steps = real_of(sums, unit_of(x, w) / by_rows(y.scale, w).cast(DType::f32));
  if (y.zero_point == ir::no_value) return steps.then(Quantize{{storage}}, {steps.like(1)});
  const Term zero_point = by_rows({sums.emitter(), y.zero_point}, w);
  return steps.then(Quantize{{storage}}, {steps.like(1), zero_point});
}

std::optional<Quantization> one_constant_scale(const Scaling& scaling, DType storage) {
  const Tensor* scale = scaling.scale.constant();
  if (scale == nullptr || scale->elements() != 1) return {};
  return constant_quantization(scaling, {storage});
}

/// One quantized node if the scales allow it, and else the same arithmetic on plain integers.
Term linear_product(const Product& product, const Scaled& x, const Scaled& w, ir::ValueId bias,
                    const Scaling& y, DType storage) {
  const Emitter& op = emitter_of(x.stored);
  const auto of_x = one_constant_scale(x.scaling, x.stored.dtype());
  const auto of_w = constant_quantization(w.scaling, w.stored.type());
  const auto of_y = one_constant_scale(y, storage);
  if (!of_x || !of_w || !of_y) return requantized(sums_of(product, x, w, bias), x, w, y, storage);
  const Term result =
      product({op, op.with_quantization(x.stored, *of_x)},
              {op, op.with_quantization(w.stored, *of_w)}, Encoding{storage, *of_y}, {bias});
  return {op, op.with_quantization(result, {})};
}

Term real_product(const Operation& op, const Scaled& a, const Scaled& b, std::size_t bias) {
  const Term y = real_of(sums_of(product_of(MatMul{}), a, b, ir::no_value), unit_of(a, b));
  return op.has(bias) ? add_to_product(y, op[bias].cast(DType::f32)) : y;
}

}  // namespace

Results linear_conv(const Operation& op) {
  const int axes = spatial_axes_of(op, 3);
  const bool is_channels_first = op.integer("channels_last").value_or(0) == 0;
  Scaled x = scaled_at(op, 0);
  Scaled w = scaled_at(op, 3);
  if (is_channels_first) x.stored = channels_last(x.stored, axes);
  w.stored = channels_last(w.stored, axes);
  for (const std::size_t scale : {1, 6}) {
    const Shape shape = op.type(scale).shape;
    check(!shape.is_static() || shape.elements() == 1, "operand {} must be one scale, not {}",
          scale, shape);
  }
  const Term y = linear_product(product_of(conv_of(op, 3)), x, w, op.input(8), scaling_at(op, 6),
                                op.type(7).dtype);
  return {is_channels_first ? channels_first(y, axes) : y};
}

Results linear_matmul(const Operation& op) {
  return {linear_product(product_of(MatMul{}), scaled_at(op, 0), scaled_at(op, 3, -1), ir::no_value,
                         scaling_at(op, 6), op.type(7).dtype)};
}

Results linear_gemm(const Operation& op) {
  const MatMul node = general_product(op, 0, 3);
  Scaled a = scaled_at(op, 0);
  a.scaling.scale = a.scaling.scale * op.real("alpha").value_or(1);
  const Scaled b = scaled_at(op, 3, node.transpose_b ? 0 : 1);
  const DType storage = storage_at(op, 8, a.stored.dtype());

  const auto row = op.has(6) ? as_bias(op[6], columns_of(node, b.stored)) : std::nullopt;
  const ir::ValueId bias = row ? *row : ir::no_value;
  const bool has_addend = op.has(6) && !row;
  if (op.has(7) && !has_addend) {
    return {linear_product(product_of(node), a, b, bias, scaling_at(op, 7), storage)};
  }
  Term sums = sums_of(product_of(node), a, b, bias);
  if (has_addend) sums = add_to_product(sums, op[6]);
  if (op.has(7)) return {requantized(sums, a, b, scaling_at(op, 7), storage)};
  return {real_of(sums, unit_of(a, b))};
}

Results integer_conv(const Operation& op) {
  const int axes = spatial_axes_of(op, 1);
  const Term x = channels_last(bytes_at(op, 0), axes);
  const Term w = channels_last(bytes_at(op, 1), axes);
  return {channels_first(x.then(conv_of(op), {w, ir::no_value, op.input(2), op.input(3)}), axes)};
}

Results integer_matmul(const Operation& op) {
  return {matrix_product({}, bytes_at(op, 0), bytes_at(op, 1),
                         {ir::no_value, op.input(2), op.input(3)})};
}

Results integer_matmul_to_float(const Operation& op) {
  const Scaled a = {bytes_at(op, 0), {op[2], op.input(4)}};
  const Scaled b = {bytes_at(op, 1), {op[3], op.input(5)}};
  return {real_product(op, a, b, 6).cast(op.type(2).dtype)};
}

Results dynamic_matmul(const Operation& op) {
  return {real_product(op, quantized_to_fit(op[0]), scaled_at(op, 1), 4)};
}

}  // namespace junco::formats::onnx
