#include "arm_compute/detail/normalization.h"

#include "arm_compute/src/images.hpp"
#include "common/src/normalization.hpp"

namespace arm_compute::detail {
namespace {

/// A list with an entry for each channel, or nothing for a null tensor.
Term optional_list(Builder& builder, In list, const char* role) {
  return list ? builder.input(list, role, exactly(1)) : Term();
}

/// What an empty output of a softmax gets: a quantization that spans its results.
Encoding softmax_encoding(const Encoding& input, bool is_log) {
  if (!input.quantization || size_of(input.dtype) != 1) return input;
  const DataType type = data_type_of(input);
  return encoding_of(type, get_softmax_output_quantization_info(type, is_log));
}

void write_converted(Builder& builder, Out output, const Term& y, const Term& like,
                     const char* role = "output") {
  builder.output(output, y.as(builder.encoding_for(output, like.encoding(), role)), role);
}

}  // namespace

void build_BatchNormalizationLayer(Builder& builder, Out input, Out output, In mean, In variance,
                                   In beta, In gamma, float epsilon,
                                   const ActivationLayerInfo& activation) {
  const Images images(builder, input);
  const Term means = builder.input(mean, "mean", exactly(1));
  const Term variances = builder.input(variance, "variance", exactly(1));
  const Term betas = optional_list(builder, beta, "beta");
  const Term gammas = optional_list(builder, gamma, "gamma");
  const Term y = batch_normalize(images.x, means, variances, gammas, betas, epsilon);
  if (!output) output = input;
  images.write(output, activated(y, activation).as(images.encoding_for(output)));
}

void build_FuseBatchNormalization(Builder& builder, In weights, In mean, In variance,
                                  Out fused_weights, Out fused_biases, In biases, In beta, In gamma,
                                  float epsilon, FuseBatchNormalizationType type) {
  const bool is_depthwise = type == FuseBatchNormalizationType::DEPTHWISECONVOLUTION;
  const Term filter = builder.input(weights, "weights", exactly(is_depthwise ? 3 : 4));
  const bool is_first =
      !is_depthwise || is_channels_first(builder.info(weights, "weights").data_layout());
  const Term means = builder.input(mean, "mean", exactly(1));
  const Term variances = builder.input(variance, "variance", exactly(1));
  const Term terms = optional_list(builder, biases, "biases");
  const Term betas = optional_list(builder, beta, "beta");
  const Term gammas = optional_list(builder, gamma, "gamma");

  // Both are normalized along the output channels: the weights about 0, and without beta.
  const Term zeros = means.real().like(0).then(Broadcast{ints_of(means.known_shape())});
  const Term batch = to_channels_last(filter.unsqueeze({0}), is_first);
  const Term scaled = batch_normalize(batch, zeros, variances, gammas, {}, epsilon);
  const Term shifted =
      batch_normalize(terms ? terms : zeros, means, variances, gammas, betas, epsilon);
  write_converted(builder, fused_weights ? fused_weights : weights,
                  from_channels_last(scaled, is_first), filter, "fused weights");
  write_converted(builder, fused_biases ? fused_biases : biases, shifted, means, "fused biases");
}

void build_InstanceNormalizationLayer(Builder& builder, Out input, Out output, float gamma,
                                      float beta, float epsilon) {
  const Images images(builder, input);
  if (!output) output = input;
  images.write(output,
               instance_normalize(images.x, gamma, beta, epsilon).as(images.encoding_for(output)));
}

void build_L2NormalizeLayer(Builder& builder, In input, Out output, int axis, float epsilon) {
  const int dimension = wrap_around(axis, 3);
  const Term x = builder.input(input, "input", at_least(dimension + 1));
  write_converted(builder, output, l2_normalize(x, axis_of(dimension), epsilon), x);
}

void build_MeanStdDevNormalizationLayer(Builder& builder, Out input, Out output, float epsilon) {
  const Term x = builder.input(input);
  write_converted(builder, output ? output : input, x.real().then(Normalize{-1, epsilon}), x);
}

void build_NormalizationLayer(Builder& builder, In input, Out output,
                              const NormalizationLayerInfo& info) {
  require(info.norm_size() % 2 == 1, "the size must be odd, and is {}", info.norm_size());
  const Images images(builder, input);
  const std::int64_t radius = info.norm_size() / 2;
  const Ints radii = {info.type() == NormType::IN_MAP_2D ? radius : 0,
                      info.is_in_map() ? radius : 0, info.is_cross_map() ? radius : 0};
  const Term y =
      local_response_normalize(images.x, radii, info.scale_coeff(), info.beta(), info.kappa());
  images.write(output, y.as(images.encoding_for(output)));
}

void build_softmax(Builder& builder, In input, Out output, float beta, int32_t axis, bool is_log) {
  const int dimension = dimension_of(axis, builder.info(input, "input").num_dimensions());
  const Term x = builder.input(input, "input", at_least(dimension + 1));
  const Encoding result = builder.encoding_for(output, softmax_encoding(x.encoding(), is_log));
  builder.output(output, x.then(Softmax{axis_of(dimension), beta, result, is_log}));
}

}  // namespace arm_compute::detail
