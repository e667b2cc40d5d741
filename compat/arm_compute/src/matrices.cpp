#include "arm_compute/detail/matrices.h"

#include <algorithm>

#include "arm_compute/src/images.hpp"
#include "arm_compute/src/weight_format.hpp"

namespace arm_compute::detail {
namespace {

/// Reorders the inputs along `axis` of a matrix to suit `image`, whose layout is the other one.
Term for_other_layout(const Term& weights, int axis, const TensorShape& image,
                      bool is_trained_first) {
  const auto inputs = static_cast<std::int64_t>(image.total_size_lower(3));
  require(weights.known_extent(axis) == inputs,
          "the weights take {} inputs, and an image of {} has {}", weights.known_extent(axis),
          text_of(image), inputs);
  // The image's innermost part is the outermost for the trained layout.
  const auto outer = static_cast<std::int64_t>(image.total_size_lower(is_trained_first ? 1 : 2));
  Ints split = ints_of(weights.known_shape());
  split[axis] = inputs / outer;
  split.insert(split.begin() + axis, outer);
  Ints order = {0, 1, 2};
  std::swap(order[axis], order[axis + 1]);
  return weights.reshape(split).transpose(order).reshape(ints_of(weights.known_shape()));
}

/// Whether dimensions 0 to 2 make up a layer's `inputs`, and not dimension 0 alone.
bool takes_images(const TensorShape& input, size_t inputs, const TensorShape& output) {
  const bool keeps_batches = std::equal(input.begin() + 1, input.end(), output.begin() + 1);
  return input.total_size_lower(3) == inputs && !(input[0] == inputs && keeps_batches);
}

}  // namespace

void build_MatMul(Builder& builder, In lhs, In rhs, Out output, const MatMulInfo& info,
                  const CpuMatMulSettings& settings, const ActivationLayerInfo& activation) {
  require_plain_weights(settings.fixed_format());
  builder.allow_fast_math(settings.fast_math());
  const Term a = builder.input(lhs, "lhs", at_least(2));
  const Term b = builder.input(rhs, "rhs", at_least(2));
  MatMul product = {info.adj_lhs(), info.adj_rhs()};
  if (a.encoding().quantization) product.output = builder.encoding_for(output, a.encoding());
  builder.output(output, activated(a.then(product, {b}), activation));
}

void build_FullyConnectedLayer(Builder& builder, In input, In weights, In biases, Out output,
                               const FullyConnectedLayerInfo& info,
                               const WeightsInfo& weights_info) {
  const bool is_fixed = is_ohwi(weights_info.weight_format());
  builder.allow_fast_math(info.enable_fast_math);
  const ITensorInfo& source = builder.info(input, "input");
  const TensorShape& shape = source.tensor_shape();
  Term matrix = is_fixed ? ohwi_matrices(builder, weights, "weights", exactly(2), output)
                         : builder.weights(weights, "weights", exactly(2));
  const bool is_transposed = is_fixed || (info.transpose_weights && !info.are_weights_reshaped);
  const int input_axis = is_transposed ? 1 : 0;
  const auto inputs = static_cast<size_t>(matrix.known_extent(input_axis));

  const bool is_image = takes_images(shape, inputs, builder.planned(output).tensor_shape());
  require(is_image || shape[0] == inputs,
          "the weights take {} inputs, which is neither dimension 0 of the input nor 0 to 2",
          inputs);
  const bool is_trained_first = is_channels_first(info.weights_trained_layout);
  if (is_image && is_channels_first(source.data_layout()) != is_trained_first) {
    matrix = for_other_layout(matrix, input_axis, shape, is_trained_first);
  }
  const ITensorInfo& of_weights = builder.info(weights, "weights");
  matrix = with_meaning(matrix, of_weights, 1 - input_axis);
  const Term terms = bias_of_product(builder, biases, source, of_weights);
  const Term x = builder.input(input, "input", at_least(3));
  const MatMul product = {.transpose_b = is_transposed,
                          .output = builder.encoding_for(output, x.encoding())};
  const Term rows = x.reshape({-1, matrix.known_extent(input_axis)}).then(product, {matrix, terms});
  Ints extents = ints_of(x.known_shape());
  extents.resize(extents.size() - (is_image ? 3 : 1));
  extents.push_back(-1);
  builder.output(output, activated(rows, info.activation_info).reshape(extents));
}

Status FullyConnectedQueries::has_opt_impl(WeightFormat& expected, const ITensorInfo* input,
                                           const ITensorInfo* weights, const ITensorInfo* biases,
                                           const ITensorInfo* output,
                                           const FullyConnectedLayerInfo& info,
                                           const WeightsInfo& weights_info) {
  expected = format_offered_for(weights_info.weight_format());
  return NEFullyConnectedLayer::validate(input, weights, biases, output, info,
                                         with_offered_format(weights_info));
}

void build_ConvertFullyConnectedWeights(Builder& builder, In input, Out output,
                                        const TensorShape& image, DataLayout trained_layout) {
  const Term weights = builder.stored(input, "input", exactly(2));
  builder.moved(output, for_other_layout(weights, 0, image, is_channels_first(trained_layout)));
}

void build_ReorderLayer(Builder& builder, In input, Out output, WeightFormat from, WeightFormat to,
                        bool transpose) {
  require(from == WeightFormat::OHWI && is_fixed_format(to), "it reorders OHWI to a fixed format");
  const Term x = builder.stored(input, "input", {2, 4});
  // With four dimensions, the matrix is the outer two.
  const bool is_filter = x.rank() > 2;
  const Ints given = extents_of(builder.info(input, "input").tensor_shape(), is_filter ? 4 : 2);
  const std::int64_t rows = given[0];
  const std::int64_t columns = given[1];
  require(rows * columns == x.known_shape().elements(), "dimensions 0 and 1 of a filter must be 1");
  const Term matrix =
      transpose ? x.reshape({columns, rows}).transpose({1, 0}) : x.reshape({rows, columns});

  const std::int64_t height = interleave_by(to);
  const std::int64_t width = block_by(to);
  const Term padded =
      matrix.then(Pad{{0, wrap_around(-rows, height), 0, wrap_around(-columns, width)}});
  Ints extents = ints_of(padded.known_shape());
  extents.resize(given.size(), 1);
  const Term blocks =
      padded.reshape({-1, height, extents[1] / width, width}).transpose({0, 2, 1, 3});
  builder.ignore_strides(output);
  const Encoding fallback = {is_fixed_format_fast_math(to) ? DType::bf16 : x.dtype()};
  builder.output(output, blocks.reshape(extents).as(builder.encoding_for(output, fallback)));
}

}  // namespace arm_compute::detail
