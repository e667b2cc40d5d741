#include <algorithm>
#include <cmath>

#include "armnn/src/raise/raiser.hpp"

// Products, and the operators that slide a window.

namespace armnn::detail::raise {
namespace {

/// A window along one spatial axis.
struct Side {
  unsigned int taps = 1;
  unsigned int stride = 1;
  unsigned int dilation = 1;
  unsigned int before = 0;
  unsigned int after = 0;
  unsigned int beyond = 0;  ///< how far a transposed convolution's result goes past its last window
};

/// Works out the pads that `same` stands for. One spatial axis counts as a width, after a height
/// of 1.
template <class Op>
std::vector<Side> sides_of(const Op& op, const Use& use, const Ints& window) {
  constexpr bool is_transposed = std::is_same_v<Op, junco::ConvTranspose>;
  std::vector<Side> sides(window.size() == 1 ? 1 : 0);
  for (int i = 0; i < std::ssize(window); ++i) {
    const auto at = [&](const Ints& list, int fallback) {
      return list.empty() ? fallback : list[i];
    };
    std::int64_t wide = use[0].known_extent(i + 1);
    std::int64_t narrow = use.result().shape[i + 1];
    if (is_transposed) std::swap(wide, narrow);
    const std::int64_t span =
        (narrow - 1) * at(op.strides, 1) + (window[i] - 1) * at(op.dilations, 1) + 1;
    std::int64_t before = at(op.pads_before, 0);
    std::int64_t after = at(op.pads_after, 0);
    if (op.padding != junco::Padding::given) {
      std::int64_t both = span - wide;
      if constexpr (is_transposed) both += at(op.extra, 0);
      both = std::max<std::int64_t>(both, 0);
      before = op.padding == junco::Padding::same ? both / 2 : both - both / 2;
      after = both - before;
    }
    if (is_transposed) after = span - wide - before;
    const std::int64_t beyond = std::max<std::int64_t>(-after, 0);
    const auto numbers = narrowed(
        {window[i], at(op.strides, 1), at(op.dilations, 1), before, after + beyond, beyond});
    sides.push_back({numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5]});
  }
  return sides;
}

template <class Descriptor>
Descriptor windowed(const std::vector<Side>& sides) {
  Descriptor descriptor;
  const Side& x = sides.back();
  const Side& y = sides[sides.size() - 2];
  std::tie(descriptor.m_StrideX, descriptor.m_PadLeft, descriptor.m_PadRight) =
      std::tie(x.stride, x.before, x.after);
  std::tie(descriptor.m_StrideY, descriptor.m_PadTop, descriptor.m_PadBottom) =
      std::tie(y.stride, y.before, y.after);
  if constexpr (requires { descriptor.m_StrideZ; }) {
    std::tie(descriptor.m_StrideZ, descriptor.m_PadFront, descriptor.m_PadBack) =
        std::tie(sides[0].stride, sides[0].before, sides[0].after);
  }
  if constexpr (requires { descriptor.m_DilationX; }) {
    std::tie(descriptor.m_DilationX, descriptor.m_DilationY) = std::tie(x.dilation, y.dilation);
  }
  if constexpr (requires { descriptor.m_DilationZ; }) descriptor.m_DilationZ = sides[0].dilation;
  return descriptor;
}

/// The input and the result of a layer on images, in the layout that the input is stored in.
class Images {
 public:
  explicit Images(const Use& use) : use_(use), is_first_(use.raiser.is_channels_first(use[0])) {}

  /// Also for weights, whose axes lie likewise.
  Term laid_out(const Term& x) const {
    if (x.rank() == 3) return x.unsqueeze({1});
    return is_first_ ? x.transpose({0, 3, 1, 2}) : x;
  }

  template <class Descriptor>
  Term layer(LayerType type, Descriptor descriptor, const Terms& others = {},
             const std::vector<Held>& held = {}) const {
    junco::TensorType result = use_.result();
    const junco::Shape shape = result.shape;
    if (shape.rank() == 3) result.shape = {shape[0], 1, shape[1], shape[2]};
    if (is_first_) result.shape = {shape[0], shape[3], shape[1], shape[2]};
    descriptor.m_DataLayout = shape.rank() == 5 ? DataLayout::NDHWC
                              : is_first_       ? DataLayout::NCHW
                                                : DataLayout::NHWC;
    Terms inputs = {laid_out(use_[0])};
    inputs.insert(inputs.end(), others.begin(), others.end());
    const Term y = use_.raiser.layer(type, descriptor, inputs, result, held);
    return is_first_ ? y.transpose({0, 2, 3, 1}) : use_.shaped(y);
  }

 private:
  const Use& use_;
  bool is_first_;
};

/// An integer bias as Arm NN wants it: int32, with scales that say its units.
Held integer_bias(const Use& use) {
  const Term bias = use[2];
  demand(bias.constant() != nullptr, "its integer bias is known only at run time");
  const Term plain = bias.then(junco::Reinterpret{{bias.dtype()}}).reshape({-1});
  const Term narrow = plain.cast(DType::i32);
  demand(narrow.known() == plain.known(), "its bias does not fit in 32 bits");
  const junco::Quantization own = bias.encoding().quantization;
  const junco::Quantization units = own ? own : use[1].encoding().quantization;
  std::vector<float> scales(units.scales().begin(), units.scales().end());
  if (!own) {
    for (float& scale : scales) scale *= use[0].encoding().quantization.scale();
  }
  Held held = held_of(*narrow.constant());
  held.info.SetQuantizationScales(scales);
  if (units.axis()) held.info.SetQuantizationDim(0);
  return held;
}

void demand_real_factors(const Use& use) {
  const bool is_quantized = static_cast<bool>(use[0].encoding().quantization);
  demand(is_quantized ? use[1].encoding().quantization && use.result().quantization
                      : junco::compose::is_float(use[0].dtype()),
         "Arm NN multiplies only floats, or quantized tensors to a quantized result");
}

bool has_integer_bias(const Use& use) { return !junco::compose::is_float(use[2].dtype()); }

/// What follows the input on the slots of a product.
Terms weights_and_bias(const Use& use, const Term& weights) {
  if (!use[2]) return {weights};
  return {weights, has_integer_bias(use) ? use.raiser.bias_term(integer_bias(use)) : use[2]};
}

/// Arm NN has no groups but depthwise ones, so each becomes a layer.
template <class Op>
Term group_by_group(Op op, const Use& use) {
  const std::int64_t groups = std::exchange(op.groups, 1);
  const auto share = [&](const Term& x, std::int64_t axis, std::int64_t group) {
    if (!x) return x;
    const std::int64_t size = x.known_extent(axis) / groups;
    return x.slice(axis, group * size, (group + 1) * size);
  };
  Terms parts;
  for (std::int64_t group = 0; group < groups; ++group) {
    std::vector<ValueId> others = {share(use[1], 0, group), share(use[2], 0, group)};
    if (use[3]) others.push_back(use[3]);
    parts.push_back(share(use[0], -1, group).then(op, others));
  }
  return junco::compose::concat(parts, -1);
}

Ints kernel_of(const Term& weights) {
  const junco::Shape shape = weights.known_shape();
  return {shape.begin() + 1, shape.end() - 1};
}

Term raise_conv(const junco::Conv& op, const Use& use) {
  demand_real_factors(use);
  const std::vector<Side> sides = sides_of(op, use, kernel_of(use[1]));
  const Images images(use);
  const auto convolve = [&](LayerType type, auto descriptor, const Term& weights) {
    descriptor.m_BiasEnabled = static_cast<bool>(use[2]);
    return activated(images.layer(type, descriptor, weights_and_bias(use, weights)), op.activation);
  };
  if (op.groups > 1 && use[1].known_extent(-1) == 1 && sides.size() == 2) {
    const Term planar = use[1].rank() == 3 ? use[1].unsqueeze({1}) : use[1];
    return convolve(LayerType::DepthwiseConvolution2d,
                    windowed<DepthwiseConvolution2dDescriptor>(sides),
                    planar.transpose({3, 1, 2, 0}));
  }
  if (op.groups > 1) return group_by_group(op, use);
  if (sides.size() == 3) {
    return convolve(LayerType::Convolution3d, windowed<Convolution3dDescriptor>(sides),
                    use[1].transpose({1, 2, 3, 4, 0}));
  }
  return convolve(LayerType::Convolution2d, windowed<Convolution2dDescriptor>(sides),
                  images.laid_out(use[1]));
}

/// Puts zeros between the taps along an axis.
Term spread(const Term& weights, int axis, std::int64_t dilation) {
  Ints shape = ints_of(weights.known_shape());
  Ints pads(2 * shape.size() + 2, 0);
  pads[2 * axis + 3] = dilation - 1;
  shape[axis] *= dilation;
  const Term spaced = weights.unsqueeze({axis + 1}).then(junco::Pad{pads}).reshape(shape);
  return spaced.slice(axis, 0, shape[axis] - (dilation - 1));
}

Term raise_conv_transpose(const junco::ConvTranspose& op, const Use& use) {
  demand_real_factors(use);
  demand(use[0].rank() <= 4, "Arm NN has none in three dimensions");
  if (op.groups > 1) return group_by_group(op, use);
  demand(use[1].constant() != nullptr && (!use[2] || use[2].constant() != nullptr),
         "Arm NN needs constant weights for it");
  const std::vector<Side> sides = sides_of(op, use, kernel_of(use[1]));
  auto descriptor = windowed<TransposeConvolution2dDescriptor>(sides);
  Term weights = use[1];
  for (int i = 0; i < std::ssize(op.dilations); ++i) {
    if (op.dilations[i] > 1) weights = spread(weights, i + 1, op.dilations[i]);
  }
  // Further taps of zero make the last window reach the end.
  Ints pads(2 * static_cast<std::size_t>(weights.rank()), 0);
  pads[pads.size() - 3] = sides[1].beyond;
  pads[pads.size() - 5] = sides[0].beyond;
  if (pads != Ints(pads.size(), 0)) weights = weights.then(junco::Pad{pads});
  const Images images(use);
  std::vector<Held> held = {held_of(*images.laid_out(weights).constant()), {}};
  if (use[2]) held[1] = has_integer_bias(use) ? integer_bias(use) : held_of(*use[2].constant());
  descriptor.m_BiasEnabled = static_cast<bool>(use[2]);
  return activated(images.layer(LayerType::TransposeConvolution2d, descriptor, {}, held),
                   op.activation);
}

Term swapped(const Term& matrices) {
  Ints order = junco::compose::axes_below(matrices.rank());
  std::iter_swap(order.end() - 1, order.end() - 2);
  return matrices.transpose(order);
}

Term raise_mat_mul(const junco::MatMul& op, const Use& use) {
  demand_real_factors(use);
  const junco::TensorType& result = use.result();
  const Term b = use[1];
  const std::int64_t columns = result.shape[result.shape.rank() - 1];
  const std::int64_t depth = b.known_extent(op.transpose_b ? -1 : -2);
  if (b.constant() != nullptr && b.known_shape().elements() == depth * columns) {
    FullyConnectedDescriptor dense;
    dense.m_BiasEnabled = static_cast<bool>(use[2]);
    dense.m_TransposeWeightMatrix = true;
    Terms inputs =
        weights_and_bias(use, b.rank() == 2 && op.transpose_b
                                  ? b
                                  : (op.transpose_b ? b : swapped(b)).reshape({columns, depth}));
    inputs.insert(inputs.begin(), (op.transpose_a ? swapped(use[0]) : use[0]).reshape({-1, depth}));
    const Term rows =
        use.raiser.layer(LayerType::FullyConnected, dense, inputs,
                         {result.dtype, {inputs[0].known_extent(0), columns}, result.quantization});
    return activated(use.shaped(rows), op.activation);
  }
  demand(!use[2] || !has_integer_bias(use), "Arm NN's product of two inputs has no integer bias");
  const int rank = result.shape.rank();
  const Term product = use.raiser.layer(LayerType::BatchMatMul,
                                        BatchMatMulDescriptor(op.transpose_a, op.transpose_b),
                                        {with_rank(use[0], rank), with_rank(b, rank)}, result);
  return activated(use[2] ? product + use[2] : product, op.activation);
}

Term raise_pool(const junco::Pool& op, const Use& use) {
  demand(!op.with_indices, "Arm NN's pooling gives no indices");
  const junco::Encoding stored = use.raiser.stored_encoding(use[0]);
  if (op.kind == junco::PoolKind::max && !op.output && !use[0].encoding().quantization &&
      stored.quantization && op.activation == junco::Activation()) {
    // A maximum is the same in any encoding.
    const Term pooled = use[0].then(junco::Reinterpret{stored}).then(op);
    return pooled.then(junco::Reinterpret{use.result().encoding()});
  }
  const std::vector<Side> sides = sides_of(op, use, op.window);
  for (const Side& side : sides) demand(side.dilation == 1, "Arm NN's pooling has no dilation");
  const auto pool = [&](LayerType type, auto descriptor) {
    descriptor.m_PoolWidth = sides.back().taps;
    descriptor.m_PoolHeight = sides[sides.size() - 2].taps;
    if (op.kind == junco::PoolKind::average) descriptor.m_PoolType = PoolingAlgorithm::Average;
    if (op.count_padding) descriptor.m_PaddingMethod = PaddingMethod::IgnoreValue;
    if (op.round_up) descriptor.m_OutputShapeRounding = OutputShapeRounding::Ceiling;
    return activated(Images(use).layer(type, descriptor), op.activation);
  };
  if (sides.size() == 2) return pool(LayerType::Pooling2d, windowed<Pooling2dDescriptor>(sides));
  auto deep = windowed<Pooling3dDescriptor>(sides);
  deep.m_PoolDepth = sides[0].taps;
  return pool(LayerType::Pooling3d, deep);
}

constexpr Raising window_list[] = {
    raising<junco::Conv, raise_conv>,
    raising<junco::ConvTranspose, raise_conv_transpose>,
    raising<junco::MatMul, raise_mat_mul>,
    raising<junco::Pool, raise_pool>,
};

}  // namespace

std::span<const Raising> window_raisings() { return window_list; }

}  // namespace armnn::detail::raise
