#include "backends/cpu/conv/convolution.hpp"
#include "backends/cpu/formats.hpp"
#include "core/dtype.hpp"

namespace junco::backends::cpu {
namespace {

/// Whether the operands are an input, constant weights and an optional constant bias of types that
/// the kernels multiply.
bool has_packable_weights(const Site& site) {
  const Tensor* weights = site.constant(1);
  const Tensor* bias = site.constant(2);
  if (weights == nullptr || (bias == nullptr && site.id(2) != ir::no_value)) return false;
  if (!are_floats_or_bytes({site.input(0), site.output()})) return false;
  if (site.input(0).shape.elements() == 0) return false;
  if (!is_bytes(site.input(0))) return weights->dtype() == DType::f32;
  return is_8_bit(weights->dtype()) && weights->quantization() &&
         weights->quantization().block_size() == 0;
}

Tensor bias_of(const Site& site) {
  return site.constant(2) != nullptr ? *site.constant(2) : Tensor();
}

}  // namespace

template <>
bool supports(const Conv& conv, const Site& site) {
  const Shape& input = site.input(0).shape;
  return input.rank() <= 4 && has_packable_weights(site) &&
         is_moderate(plane_of(ops::window_of(conv, input, site.input(1).shape)));
}

template <>
void lower(const Conv& conv, Lowering& lowering) {
  const Site site = lowering.site();
  const Shape& input = site.input(0).shape;
  const Shape& weights = site.input(1).shape;
  const Convolution convolution{.input = site.id(0),
                                .input_type = site.input(0),
                                .images = input[0],
                                .plane = plane_of(ops::window_of(conv, input, weights)),
                                .groups = conv.groups,
                                .group_inputs = weights[weights.rank() - 1],
                                .group_outputs = weights[0] / conv.groups,
                                .weights = *site.constant(1),
                                .is_depth_first = false,
                                .bias = bias_of(site)};
  if (suits_depthwise(convolution, lowering)) {
    lower_as_depthwise(convolution, lowering);
  } else {
    lower_as_gemm(convolution, lowering);
  }
}

template <>
bool supports(const MatMul& matmul, const Site& site) {
  const Shape& b = site.input(1).shape;
  const bool is_one_matrix = b.elements() == b[b.rank() - 2] * b[b.rank() - 1];
  return !matmul.transpose_a && is_one_matrix && has_packable_weights(site);
}

template <>
void lower(const MatMul& matmul, Lowering& lowering) {
  const Site site = lowering.site();
  const Shape& a = site.input(0).shape;
  const std::int64_t depth = a[a.rank() - 1];
  lower_as_gemm({.input = site.id(0),
                 .input_type = site.input(0),
                 .images = a.elements() / depth,
                 .plane = {},
                 .groups = 1,
                 .group_inputs = depth,
                 .group_outputs = site.input(1).shape.elements() / depth,
                 .weights = *site.constant(1),
                 .is_depth_first = !matmul.transpose_b,
                 .bias = bias_of(site)},
                lowering);
}

}  // namespace junco::backends::cpu
