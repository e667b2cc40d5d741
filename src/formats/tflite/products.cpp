#include "formats/tflite/products.hpp"

#include "core/dtype.hpp"

namespace junco::formats::tflite {
namespace {

/// Operand 0 as a matrix whose rows are as long as those of the weights.
ir::ValueId flatten_to_rows(const Operation& op) {
  const Shape shape = op.type(0).shape;
  const std::int64_t depth = op.extent(1, 1);
  if (shape.rank() == 2 && (shape[1] == depth || depth == Shape::unknown)) return op.input(0);
  check<Unsupported>(depth != Shape::unknown, "the weights' depth must be known when loading");
  return op.add(Reshape{{-1, depth}}, {op.input(0)});
}

}  // namespace

ir::ValueId weights_of(const Operation& op) {
  const DType activations = op.type(0).dtype;
  const TensorType weights = op.type(1);
  if (!is_float(activations) || !weights.quantization) return op.input(1);
  // Early converters stored signed weights for float activations under the type uint8.
  check<Unsupported>(weights.dtype != DType::u8,
                     "uint8 weights with float activations are not supported");
  return op.add(Dequantize{activations}, {op.input(1)});
}

ir::ValueId bias_of(const Operation& op) {
  if (op.input(2) == ir::no_value || op.type(2).shape.rank() == 1) return op.input(2);
  return op.add(Reshape{{-1}}, {op.input(2)});
}

Results fully_connected(const Operation& op) {
  const auto* options = op.find_options<schema::FullyConnectedOptions>();
  MatMul product{.transpose_b = true, .output = op.output_encoding()};
  if (options) {
    check<Unsupported>(options->weights_format() == schema::WeightsFormat::DEFAULT,
                       "weights format {} is not supported",
                       name_of(options->weights_format(), schema::EnumNameWeightsFormat));
    check<Unsupported>(count(options->quant_spec()) == 0, "quant_spec is not supported");
    product.activation = activation_of(options->activation());
  }
  const Shape weights = op.type(1).shape;
  check(!weights.has_rank() || weights.rank() == 2, "expected weights of rank 2, but found {}",
        weights);

  const auto multiply = [&](ir::ValueId rows) {
    return op.add(product, {rows, weights_of(op), bias_of(op)});
  };
  if (!options || !options->keep_num_dims()) return {multiply(flatten_to_rows(op))};
  if (op.type(0).shape.rank() >= 2) return {multiply(op.input(0))};
  return {op.add(Squeeze{{0}}, {multiply(op.add(Unsqueeze{{0}}, {op.input(0)}))})};
}

Results batch_matmul(const Operation& op) {
  const auto* options = op.find_options<schema::BatchMatMulOptions>();
  MatMul product{options && options->adj_x(), options && options->adj_y()};
  if (is_8_bit(op.type(0).dtype) && op.outputs[0].dtype == DType::i32) {
    // The sums of the stored values' products: neither scales nor zero points count.
    const ir::ValueId a = op.with_quantization(op.input(0), {});
    const ir::ValueId sums = op.add(product, {a, op.with_quantization(op.input(1), {})});
    return {op.with_quantization(sums, op.outputs[0].quantization)};
  }
  product.output = op.output_encoding();
  return {op.add(product, {op.input(0), weights_of(op)})};
}

}  // namespace junco::formats::tflite
