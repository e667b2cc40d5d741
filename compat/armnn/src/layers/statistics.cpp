#include <algorithm>

#include "armnn/src/layers/layers.hpp"
#include "common/src/normalization.hpp"

namespace armnn::detail {
namespace {

namespace compat = junco::compat;

/// The input, in an encoding that operators without plain integers take.
Term fractional(const Call& call) {
  const Term x = call.alike(1)[0];
  return x.encoding().quantization || compat::is_float(x.dtype()) ? x : x.real();
}

/// Along one spatial axis, there are `count` windows. Those in `[first, end)` reach the input.
struct Windows {
  std::int64_t count;
  std::int64_t first;
  std::int64_t end;
};

/// Arm NN leaves out the last window if it starts after the input. `declared` may keep it.
Windows windows_along(const junco::Pool& pool, int axis, std::int64_t extent,
                      std::int64_t declared) {
  const std::int64_t before = pool.pads_before[axis];
  const std::int64_t stride = pool.strides[axis];
  const std::int64_t room = before + extent + pool.pads_after[axis] - pool.window[axis];
  const std::int64_t all = (room + (pool.round_up ? stride - 1 : 0)) / stride + 1;
  const std::int64_t end = std::min(all, (before + extent + stride - 1) / stride);
  const std::int64_t first =
      before < pool.window[axis] ? 0 : (before - pool.window[axis]) / stride + 1;
  return {all > end && all != declared ? all - 1 : all, std::min(first, end), end};
}

/// Gives `y`, which is `pool` of `x`, Arm NN's number of windows, and 0 for those that hold only
/// padding. With a window and a stride of 2, and 2 of padding before [5, 3], that is [0, 5].
Term with_zeros_over_padding(Term y, const Term& x, const junco::Pool& pool, const Ints& declared) {
  junco::Pad zeros = {Ints(2 * static_cast<std::size_t>(x.rank()), 0)};
  for (int axis = 1; axis < x.rank() - 1; ++axis) {
    const auto [count, first, end] =
        windows_along(pool, axis - 1, x.known_extent(axis), declared[axis - 1]);
    if (end - first != y.known_extent(axis)) y = y.slice(axis, first, end);
    zeros.pads[2 * static_cast<std::size_t>(axis)] = first;
    zeros.pads[2 * static_cast<std::size_t>(axis) + 1] = count - end;
  }
  return zeros.pads == Ints(zeros.pads.size(), 0) ? y : y.then(zeros);
}

/// A stride of 0 asks for one window. If all are 0, Arm NN's accelerated backends take the whole
/// input whatever the window's size, so programs for them leave that at 0.
void replace_zero_strides(junco::Pool& pool, const Term& x, bool is_for_reference) {
  const bool is_global = pool.strides == Ints(pool.strides.size(), 0);
  for (int i = 0; i < std::ssize(pool.strides); ++i) {
    if (pool.strides[i] != 0) continue;
    if (is_global && (!is_for_reference || pool.window[i] == 0)) {
      pool.window[i] = x.known_extent(i + 1);
      pool.pads_before[i] = pool.pads_after[i] = 0;
    }
    pool.strides[i] = x.known_extent(i + 1) + pool.pads_before[i] + pool.pads_after[i];
    pool.window[i] = std::min(pool.window[i], pool.strides[i]);
  }
}

/// The height, the width and so on that the output is set to, or `Shape::unknown` for each.
Ints spatial_extents(const Call& call, DataLayout layout) {
  Ints extents(call[0].rank() - 2, junco::Shape::unknown);
  const junco::Shape declared = call.shape();
  if (!declared.has_rank() || declared.rank() != call[0].rank()) return extents;
  std::copy_n(declared.begin() + (is_channels_first(layout) ? 2 : 1), extents.size(),
              extents.begin());
  return extents;
}

template <class Descriptor>
Results pooling(const Call& call) {
  const auto& descriptor = call.descriptor<Descriptor>();
  junco::Pool pool = {.window = {descriptor.m_PoolHeight, descriptor.m_PoolWidth},
                      .strides = {descriptor.m_StrideY, descriptor.m_StrideX},
                      .pads_before = {descriptor.m_PadTop, descriptor.m_PadLeft},
                      .pads_after = {descriptor.m_PadBottom, descriptor.m_PadRight}};
  if constexpr (requires { descriptor.m_PoolDepth; }) {
    pool.window.insert(pool.window.begin(), descriptor.m_PoolDepth);
    pool.strides.insert(pool.strides.begin(), descriptor.m_StrideZ);
    pool.pads_before.insert(pool.pads_before.begin(), descriptor.m_PadFront);
    pool.pads_after.insert(pool.pads_after.begin(), descriptor.m_PadBack);
  }
  require(call[0].rank() == std::ssize(pool.window) + 2,
          "the input must have {} dimensions, and is {}", pool.window.size() + 2,
          to_string(call[0].known_shape()));
  const bool is_maximum = descriptor.m_PoolType == PoolingAlgorithm::Max;
  pool.kind = is_maximum ? junco::PoolKind::max : junco::PoolKind::average;
  pool.count_padding = !is_maximum && descriptor.m_PaddingMethod == PaddingMethod::IgnoreValue;
  pool.round_up = descriptor.m_OutputShapeRounding == OutputShapeRounding::Ceiling;

  return on_channels_last(fractional(call), descriptor.m_DataLayout, [&](const Term& x) {
    replace_zero_strides(pool, x, call.is_for_reference);
    pool.output = call.output_for(x);
    const Term y =
        descriptor.m_PoolType == PoolingAlgorithm::L2 ? compat::l2_pool(x, pool) : x.then(pool);
    return with_zeros_over_padding(y, x, pool, spatial_extents(call, descriptor.m_DataLayout));
  });
}

Results reduce_over(const Call& call, junco::ReduceKind kind, const Ints& axes, bool keeps_axes) {
  const Term x = call.alike(1)[0];
  return {x.then(junco::Reduce{kind, axes.empty() ? compat::axes_below(x.rank()) : axes, keeps_axes,
                               call.output_for(x)})};
}

Results mean(const Call& call) {
  const auto& descriptor = call.descriptor<MeanDescriptor>();
  return reduce_over(call, junco::ReduceKind::mean, to_ints(descriptor.m_Axis),
                     descriptor.m_KeepDims);
}

Results reduce(const Call& call) {
  using enum junco::ReduceKind;
  const auto& descriptor = call.descriptor<ReduceDescriptor>();
  return reduce_over(call, choose(descriptor.m_ReduceOperation, {sum, max, mean, min, product}),
                     to_ints(descriptor.m_vAxis), descriptor.m_KeepDims);
}

Results arg_min_max(const Call& call) {
  const auto& descriptor = call.descriptor<ArgMinMaxDescriptor>();
  const DType type =
      storage_of(call.outputs[0] ? call.outputs[0]->GetDataType() : descriptor.m_Output_Type);
  return {call[0].then(choose<junco::Op>(
      descriptor.m_Function, {junco::ArgMin{.axis = descriptor.m_Axis, .index_type = type},
                              junco::ArgMax{.axis = descriptor.m_Axis, .index_type = type}}))};
}

template <bool takes_logarithm>
Results softmax(const Call& call) {
  const auto& descriptor = call.descriptor<SoftmaxDescriptor>();
  const Term x = fractional(call);
  return {x.then(
      junco::Softmax{descriptor.m_Axis, descriptor.m_Beta, call.output_for(x), takes_logarithm})};
}

Results batch_normalization(const Call& call) {
  enum Operand : std::size_t { input, means, variances, beta, gamma };
  const auto& descriptor = call.descriptor<BatchNormalizationDescriptor>();
  return on_channels_last(call[input], descriptor.m_DataLayout, [&](const Term& x) {
    return compat::batch_normalize(x, call[means], call[variances], call[gamma], call[beta],
                                   descriptor.m_Eps);
  });
}

Results instance_normalization(const Call& call) {
  const auto& descriptor = call.descriptor<InstanceNormalizationDescriptor>();
  return on_channels_last(call[0], descriptor.m_DataLayout, [&](const Term& x) {
    return compat::instance_normalize(x, descriptor.m_Gamma, descriptor.m_Beta, descriptor.m_Eps);
  });
}

/// An input of fewer than four dimensions lacks the outer ones.
Results l2_normalization(const Call& call) {
  const auto& descriptor = call.descriptor<L2NormalizationDescriptor>();
  const Ints shape = compat::ints_of(call[0].known_shape());
  Ints image = shape;
  while (image.size() < 4) image.insert(image.begin(), 1);
  const std::int64_t axis = is_channels_first(descriptor.m_DataLayout) ? 1 : -1;
  return {compat::l2_normalize(call[0].reshape(image), axis, descriptor.m_Eps).reshape(shape)};
}

Results normalization(const Call& call) {
  const auto& descriptor = call.descriptor<NormalizationDescriptor>();
  if (descriptor.m_NormMethodType != NormalizationAlgorithmMethod::LocalBrightness) {
    throw junco::Unsupported("no backend supports the method LocalContrast");
  }
  const std::int64_t radius = descriptor.m_NormSize / 2;
  const Ints radii =
      choose<Ints>(descriptor.m_NormChannelType, {{0, 0, radius}, {radius, radius, 0}});
  return on_channels_last(call[0], descriptor.m_DataLayout, [&](const Term& x) {
    return compat::local_response_normalize(x, radii, descriptor.m_Alpha, descriptor.m_Beta,
                                            descriptor.m_K);
  });
}

constexpr Rule statistics_table[] = {
    {LayerType::ArgMinMax, arg_min_max},
    {LayerType::BatchNormalization, batch_normalization},
    {LayerType::InstanceNormalization, instance_normalization},
    {LayerType::L2Normalization, l2_normalization},
    {LayerType::LogSoftmax, softmax<true>},
    {LayerType::Mean, mean},
    {LayerType::Normalization, normalization},
    {LayerType::Pooling2d, pooling<Pooling2dDescriptor>},
    {LayerType::Pooling3d, pooling<Pooling3dDescriptor>},
    {LayerType::Reduce, reduce},
    {LayerType::Softmax, softmax<false>},
};

}  // namespace

std::span<const Rule> statistics_rules() { return statistics_table; }

}  // namespace armnn::detail
