#include <algorithm>
#include <cmath>
#include <limits>

#include "armnn/src/layers/layers.hpp"

namespace armnn::detail {
namespace {

using junco::compat::from_channels_last;
using junco::compat::to_channels_last;

/// The scales of an integer bias. They are the input's times the weights', unless it has its own.
/// Programs for Arm NN's accelerated backends, which ignore them, often leave them at 1 or 0.
struct BiasScales {
  BiasScales(const Call& call, const Term& x, const Term& weights) {
    const junco::Quantization of_weights = weights.encoding().quantization;
    usual.assign(of_weights.scales().begin(), of_weights.scales().end());
    if (usual.empty()) usual = {1};
    for (float& scale : usual) scale *= x.encoding().quantization.scale();
    own = call.operand_infos[2].GetQuantizationScales();
    const bool is_unset = own.empty() || own == std::vector{0.0F} || own == std::vector{1.0F};
    if (is_unset) own = call.is_for_reference ? std::vector{1.0F} : usual;
  }

  /// As far as converters, which work in float64, come to a product in float32.
  bool are_usual() const {
    return std::ranges::equal(own, usual, [](float a, float b) {
      return std::abs(a - b) <= std::max(b * 0x1p-16F, std::numeric_limits<float>::min());
    });
  }

  /// Whether the bias can be rounded to the usual units for this output. Each must be within one of
  /// its steps, and yet so large that an int32 of them spans its range.
  bool can_be_usual(const junco::Encoding& output) const {
    const float step = output.quantization.scale();
    return junco::size_of(output.dtype) == 1 && std::ranges::all_of(usual, [&](float unit) {
             return unit <= step && unit >= step * 0x1p-20F;
           });
  }

  std::vector<float> usual;
  std::vector<float> own;
};

Term scales_for(const Term& bias, const std::vector<float>& scales) {
  require(scales.size() == 1 || std::ssize(scales) == bias.known_extent(0),
          "the bias has {} elements, but {} scales", bias.known_extent(0), scales.size());
  return {bias.emitter(), junco::Tensor::of<float>({std::ssize(scales)}, scales)};
}

/// In integers if both factors and the output are quantized, and a bias can be in the units of the
/// sums. Otherwise in floats.
template <class Product>
Term multiply(const Call& call, Product product, const Term& x, const Term& weights, Term bias = {},
              const Term& sizes = {}) {
  bool is_integral = call.output_for(x) && weights.encoding().quantization;
  if (bias && (junco::compat::is_float(bias.dtype()) || bias.encoding().quantization)) {
    is_integral = false;
  } else if (bias) {
    const BiasScales scales(call, x, weights);
    is_integral = is_integral && (scales.are_usual() || scales.can_be_usual(call.encoding()));
    if (!is_integral) {
      bias = bias.real() * scales_for(bias, scales.own);
    } else if (!scales.are_usual()) {
      const Term ratios = scales_for(bias, scales.own) / scales_for(bias, scales.usual);
      bias = (bias.real() * ratios).then(junco::UnaryKind::round).cast(DType::i32);
    }
  }
  std::vector<junco::compat::ValueId> others = {weights, bias};
  if (sizes) others.push_back(sizes);
  if (is_integral) {
    product.output = call.encoding();
    return x.then(product, others);
  }
  const bool keeps_type = x.encoding() == call.encoding() && !x.encoding().quantization;
  const junco::Encoding real = {keeps_type ? x.dtype() : DType::f32};
  others[0] = weights.as(real);
  if (bias) others[1] = bias.as(real);
  return x.as(real).then(product, others);
}

template <class Descriptor>
Term bias_of(const Call& call) {
  return call.descriptor<Descriptor>().m_BiasEnabled && call.optional(2) ? call[2].reshape({-1})
                                                                         : Term();
}

void require_rank(const Call& call, int rank) {
  require(call[0].rank() == rank && call[1].rank() == rank,
          "the input and the weights must have {} dimensions, and are {} and {}", rank,
          to_string(call[0].known_shape()), to_string(call[1].known_shape()));
}

template <class Op, class Descriptor>
Op planar(const Descriptor& descriptor) {
  Op op = {.strides = {descriptor.m_StrideY, descriptor.m_StrideX},
           .pads_before = {descriptor.m_PadTop, descriptor.m_PadLeft},
           .pads_after = {descriptor.m_PadBottom, descriptor.m_PadRight}};
  if constexpr (requires { descriptor.m_DilationX; }) {
    op.dilations = {descriptor.m_DilationY, descriptor.m_DilationX};
  }
  return op;
}

/// `weights` are channels-last.
template <class Descriptor, class Op>
Results convolve(const Call& call, const Op& op, const Term& weights, const Term& sizes = {}) {
  const bool is_first = is_channels_first(call.descriptor<Descriptor>().m_DataLayout);
  const Term x = to_channels_last(call[0], is_first);
  return {from_channels_last(multiply(call, op, x, weights, bias_of<Descriptor>(call), sizes),
                             is_first)};
}

Results convolution_2d(const Call& call) {
  const auto& descriptor = call.descriptor<Convolution2dDescriptor>();
  require_rank(call, 4);
  const Term weights = to_channels_last(call[1], is_channels_first(descriptor.m_DataLayout));
  return convolve<Convolution2dDescriptor>(call, planar<junco::Conv>(descriptor), weights);
}

Results convolution_3d(const Call& call) {
  const auto& descriptor = call.descriptor<Convolution3dDescriptor>();
  require_rank(call, 5);
  auto conv = planar<junco::Conv>(descriptor);
  conv.strides.insert(conv.strides.begin(), descriptor.m_StrideZ);
  conv.dilations.insert(conv.dilations.begin(), descriptor.m_DilationZ);
  conv.pads_before.insert(conv.pads_before.begin(), descriptor.m_PadFront);
  conv.pads_after.insert(conv.pads_after.begin(), descriptor.m_PadBack);
  return convolve<Convolution3dDescriptor>(call, conv, call[1].transpose({4, 0, 1, 2, 3}));
}

Results transpose_convolution_2d(const Call& call) {
  const auto& descriptor = call.descriptor<TransposeConvolution2dDescriptor>();
  require_rank(call, 4);
  const bool is_first = is_channels_first(descriptor.m_DataLayout);
  Term sizes;
  if (descriptor.m_OutputShapeEnabled) {
    const auto& shape = descriptor.m_OutputShape;
    require(shape.size() == 4, "m_OutputShape must have 4 entries, and has {}", shape.size());
    sizes = Term(call[0].emitter(), junco::Tensor::of<std::int64_t>(
                                        {2}, {shape[is_first ? 2 : 1], shape[is_first ? 3 : 2]}));
  }
  return convolve<TransposeConvolution2dDescriptor>(call, planar<junco::ConvTranspose>(descriptor),
                                                    to_channels_last(call[1], is_first), sizes);
}

/// Whether depthwise weights are [M, I, H, W], as before Arm NN 21.08, and not [1, H, W, I * M].
/// Only weights that are passed with the layer can be. Where the shapes allow both, a mark as
/// constant decides, since it came with the newer layout. Its absence proves less, hence the
/// warning.
bool has_older_layout(const Call& call, const junco::Conv& conv, bool is_first) {
  const junco::Shape w = call[1].known_shape();
  const junco::Shape x = to_channels_last(call[0], is_first).known_shape();
  if (call.slots > 1 || w[1] != x[3]) return false;
  if (w[0] != 1 || w[3] % std::max<std::int64_t>(x[3], 1) != 0) return true;

  const auto gives_output = [&](std::int64_t height, std::int64_t width, std::int64_t channels) {
    const auto along = [&](int i, std::int64_t taps) {
      const std::int64_t reach = (taps - 1) * conv.dilations[i] + 1;
      return (x[i + 1] + conv.pads_before[i] + conv.pads_after[i] - reach) /
                 std::max<std::int64_t>(conv.strides[i], 1) +
             1;
    };
    return call.shape() == (is_first
                                ? junco::Shape{x[0], channels, along(0, height), along(1, width)}
                                : junco::Shape{x[0], along(0, height), along(1, width), channels});
  };
  const bool older_fits = gives_output(w[2], w[3], w[1]);
  if (older_fits != gives_output(w[1], w[2], w[3])) return older_fits;
  if (call.operand_infos[1].IsConstant()) return false;
  call.warnings.push_back(
      fmt::format("weights of shape {} are taken as [M, I, H, W]; mark them as constant if they "
                  "are [1, H, W, I * M]",
                  to_string(w)));
  return true;
}

Results depthwise_convolution_2d(const Call& call) {
  const auto& descriptor = call.descriptor<DepthwiseConvolution2dDescriptor>();
  require_rank(call, 4);
  const bool is_first = is_channels_first(descriptor.m_DataLayout);
  auto conv = planar<junco::Conv>(descriptor);
  conv.groups = call[0].known_extent(is_first ? 1 : 3);
  const junco::Shape w = call[1].known_shape();
  const bool is_older = has_older_layout(call, conv, is_first);
  require(is_older || w[0] == 1, "the weights must be [1, H, W, I * M], and are {}", to_string(w));
  const Term weights = is_older ? call[1].transpose({1, 0, 2, 3}).reshape({-1, w[2], w[3], 1})
                                : call[1].transpose({3, 1, 2, 0});
  return convolve<DepthwiseConvolution2dDescriptor>(call, conv, weights);
}

Results fully_connected(const Call& call) {
  const bool is_transposed = call.descriptor<FullyConnectedDescriptor>().m_TransposeWeightMatrix;
  require(call[1].rank() == 2, "the weights must have 2 dimensions, and are {}",
          to_string(call[1].known_shape()));
  const std::int64_t depth = call[1].known_extent(is_transposed ? 1 : 0);
  require(depth > 0 && call[0].known_shape().elements() % depth == 0,
          "the weights take rows of {} elements, but the input is {}", depth,
          to_string(call[0].known_shape()));
  return {multiply(call, junco::MatMul{.transpose_b = is_transposed}, call[0].reshape({-1, depth}),
                   call[1], bias_of<FullyConnectedDescriptor>(call))};
}

/// Moves the last axis to before the two in front of it, or back.
Term swap_channels(const Term& x, DataLayout layout, bool goes_back) {
  if (is_channels_first(layout)) return x;
  require(x.rank() >= 4, "a channels-last input needs 4 or 5 dimensions, and is {}",
          to_string(x.known_shape()));
  Ints order = junco::compat::axes_below(x.rank());
  std::rotate(order.end() - 3, order.end() - (goes_back ? 2 : 1), order.end());
  return x.transpose(order);
}

/// The transposed matrix of cofactors.
Term adjugate(const Term& x) {
  const std::int64_t side = x.known_extent(-1);
  require(side == x.known_extent(-2), "only a square matrix has an adjoint, not {}",
          to_string(x.known_shape()));
  constexpr std::int64_t longest = 256;  // all its minors have side^4 elements
  require<junco::Unsupported>(side <= longest, "an adjoint of more than {} rows is not supported",
                              longest);
  Ints others;
  std::vector<float> signs;
  for (std::int64_t i = 0; i < side; ++i) {
    for (std::int64_t j = 0; j < side; ++j) {
      if (i != j) others.push_back(j);
      signs.push_back((i + j) % 2 == 0 ? 1 : -1);
    }
  }
  const Term all_but(x.emitter(), junco::Tensor::of<std::int64_t>({side, side - 1}, others));
  const Term minors = x.real()
                          .reshape({-1, side, side})
                          .then(junco::Gather{2}, {all_but})
                          .then(junco::Gather{1}, {all_but});
  const Term determinants = minors.transpose({0, 3, 1, 2, 4}).then(junco::Determinant{});
  return (determinants * Term(x.emitter(), junco::Tensor::of<float>({side, side}, signs)))
      .reshape(junco::compat::ints_of(x.known_shape()));
}

Results batch_mat_mul(const Call& call) {
  const auto& descriptor = call.descriptor<BatchMatMulDescriptor>();
  const auto factor = [](const Term& x, DataLayout layout, bool is_transposed, bool is_adjoint) {
    require(!is_transposed || !is_adjoint, "an input cannot be both transposed and adjoint");
    const Term matrices = swap_channels(x, layout, false);
    return is_adjoint ? adjugate(matrices) : matrices;
  };
  const Term x =
      factor(call[0], descriptor.m_DataLayoutX, descriptor.m_TransposeX, descriptor.m_AdjointX);
  const Term y =
      factor(call[1], descriptor.m_DataLayoutY, descriptor.m_TransposeY, descriptor.m_AdjointY);
  const junco::MatMul product = {descriptor.m_TransposeX, descriptor.m_TransposeY};
  return {swap_channels(multiply(call, product, x, y), descriptor.m_DataLayoutX, true)};
}

constexpr Rule products_table[] = {
    {LayerType::BatchMatMul, batch_mat_mul},
    {LayerType::Convolution2d, convolution_2d},
    {LayerType::Convolution3d, convolution_3d},
    {LayerType::DepthwiseConvolution2d, depthwise_convolution_2d},
    {LayerType::FullyConnected, fully_connected},
    {LayerType::TransposeConvolution2d, transpose_convolution_2d},
};

}  // namespace

bool has_older_weights(const Call& call) {
  const auto& descriptor = call.descriptor<DepthwiseConvolution2dDescriptor>();
  require_rank(call, 4);
  return has_older_layout(call, planar<junco::Conv>(descriptor),
                          is_channels_first(descriptor.m_DataLayout));
}

std::span<const Rule> product_rules() { return products_table; }

}  // namespace armnn::detail
