#include "formats/tflite/converters/products.hpp"

#include <algorithm>
#include <cmath>

#include "core/dtype.hpp"
#include "formats/tflite/file/tensors.hpp"
#include "ops/support/integer_sums.hpp"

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

/// Whether a bias has scales that mean something: one, or one for each element. Converters write 0
/// where they know none.
bool has_own_scales(const schema::Tensor& bias, std::int64_t elements) {
  const schema::Quantization* quantization = bias.quantization();
  if (quantization == nullptr) return false;
  const auto scales = items(quantization->scales());
  const auto is_usable = [](float scale) { return scale >= 0 && std::isfinite(scale); };
  return (scales.size() == 1 || std::ssize(scales) == elements) &&
         std::ranges::all_of(scales, is_usable) &&
         std::ranges::any_of(scales, [](float scale) { return std::isnormal(scale); });
}

}  // namespace

ir::ValueId weights_of(const Operation& op) {
  const DType activations = op.type(0).dtype;
  if (!is_float(activations) && !op.type(0).quantization) {
    check(!op.outputs[0].quantization,
          "the input must be quantized like the result, but has no scale or a scale of 0");
    return op.input(1);
  }
  const ir::ValueId given = op.quantized_input(1);
  const TensorType weights = op.graph.type(given);
  if (!is_float(activations)) return given;
  if (!weights.quantization) {
    // Large weights in blocks are float32 by now, whatever the file declares.
    const auto* declared = op.input_tensor(1).quantization();
    const bool was_in_blocks = declared != nullptr && declared->details_as_BlockwiseQuantization();
    return was_in_blocks ? Term(op, given).cast(activations) : given;
  }
  // Early converters stored signed weights for float activations under the type uint8.
  check<Unsupported>(weights.dtype != DType::u8,
                     "uint8 weights with float activations are not supported");
  return op.add(Dequantize{activations}, {given});
}

ir::ValueId bias_of(const Operation& op, std::size_t index, std::size_t input) {
  if (!op.has(index)) return ir::no_value;
  const Shape shape = op.type(index).shape;
  const ir::ValueId bias =
      shape.rank() == 1 ? op.input(index) : op.add(Reshape{{-1}}, {op.input(index)});
  if (is_float(op.type(input).dtype) && op.type(index).quantization)
    return op.add(Dequantize{op.type(input).dtype}, {bias});
  const Quantization of_input = op.type(input).quantization;
  const schema::Tensor& described = op.input_tensor(index);
  if (!of_input || !has_own_scales(described, shape.elements())) return bias;

  Quantization own = wide_quantization(described);
  if (own.axis().value_or(0) != 0) {
    own = Quantization::per_axis(0, {own.scales().begin(), own.scales().end()},
                                 {own.zero_points().begin(), own.zero_points().end()});
  }
  const Quantization of_weights = op.graph.type(op.quantized_input(1)).quantization;
  if (!of_weights || ops::is_in_sum_units(own, of_input, of_weights)) return bias;
  return op.with_quantization(bias, own);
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
