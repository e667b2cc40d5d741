#include "ops/support/integer_sums.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/check.hpp"
#include "core/dtype.hpp"
#include "core/tensor.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/quantized.hpp"

namespace junco::ops {
namespace {

/// Of a list that has one entry for each channel, or one for all.
template <class T>
T of_channel(std::span<const T> list, std::size_t channel) {
  return list[channel % list.size()];
}

/// What one step of a bias is worth in a sum: exactly 1 where the scales agree.
double units_per_step(float scale, float input_scale, float weights_scale) {
  // Converters multiply in their own precision, and some files keep six digits.
  constexpr double rounding = 0x1p-16;
  constexpr double least_scale = std::numeric_limits<float>::min();
  const double unit = double{input_scale} * weights_scale;
  // The least scale stands for one that is 0 or too small for a float.
  return scale == least_scale || std::abs(scale / unit - 1) <= rounding ? 1 : scale / unit;
}

/// The largest magnitude in an int32 bias with no scale of its own. Infinity for any other.
double largest_plain_bias(const Tensor& bias) {
  if (bias.dtype() != DType::i32 || bias.quantization() || bias.elements() == 0) {
    return std::numeric_limits<double>::infinity();
  }
  const auto [low, high] = std::ranges::minmax(bias.values<std::int32_t>());
  return std::max(-static_cast<double>(low), static_cast<double>(high));
}

/// The most steps that a stored value can lie from its zero point.
double reach_of(const TensorType& type) {
  const IntegerRange range = range_of(type.dtype);
  const auto [low, high] = std::ranges::minmax(type.quantization.zero_points());
  return static_cast<double>(std::max(range.max - low, high - range.min));
}

/// Weights as the filters of their output channels.
struct Filters {
  std::int64_t channels = 1;
  std::int64_t depth = 1;
  bool is_depth_first = false;  ///< each matrix is [depth, channels]
};

Filters filters_of(const Op& product, const Shape& weights) {
  if (!weights.has_rank()) return {};
  const auto extent = [&](int axis) { return std::max<std::int64_t>(weights[axis], 1); };
  const int last = weights.rank() - 1;
  if (const auto* matmul = product.as<MatMul>()) {
    if (matmul->transpose_b) return {extent(last - 1), extent(last)};
    return {extent(last), extent(last - 1), true};
  }
  Filters filters{extent(0)};
  constexpr std::int64_t deepest = std::int64_t{1} << 48;
  for (int axis = 1; axis <= last; ++axis) {
    filters.depth *= std::min(extent(axis), deepest / filters.depth);
  }
  return filters;
}

/// A backend may ask about weights that it has yet to write.
bool has_elements(const Tensor* weights) {
  return weights != nullptr && weights->data() != tensor_without_elements(weights->type()).data();
}

/// The sum of a channel's steps from its zero point, in the matrix where that is greatest.
template <class Byte>
double weight_of(const Tensor& weights, const Filters& filters, std::int64_t channel) {
  const std::span<const Byte> stored = weights.values<Byte>();
  const int zero_point = of_channel(weights.quantization().zero_points(), channel);
  const std::int64_t stride = filters.is_depth_first ? filters.channels : 1;
  std::int64_t greatest = 0;
  for (std::int64_t first = filters.is_depth_first ? channel : channel * filters.depth;
       first < std::ssize(stored); first += filters.channels * filters.depth) {
    std::int64_t sum = 0;
    for (std::int64_t k = 0; k < filters.depth; ++k) {
      sum += std::abs(stored[first + k * stride] - zero_point);
    }
    greatest = std::max(greatest, sum);
  }
  return static_cast<double>(greatest);
}

}  // namespace

bool is_in_sum_units(const Quantization& bias, const Quantization& input,
                     const Quantization& weights) {
  if (!bias) return true;
  if (bias.block_size() > 0) return false;
  if (std::ranges::any_of(bias.zero_points(), [](std::int32_t point) { return point != 0; })) {
    return false;
  }
  const auto own = bias.scales();
  const auto of_weights = weights.scales();
  const float of_input = input.scale();
  for (std::size_t i = 0; i < std::max(own.size(), of_weights.size()); ++i) {
    if (units_per_step(of_channel(own, i), of_input, of_channel(of_weights, i)) != 1) return false;
  }
  return true;
}

bool has_bias_in_sum_units(Operands in) {
  return !has(in, 2) || !in[0].type->quantization ||
         is_in_sum_units(in[2].type->quantization, in[0].type->quantization,
                         in[1].type->quantization);
}

Ints load_bias(const Tensor& bias, const Quantization& input, const Quantization& weights) {
  Ints steps = load_steps(bias);
  if (!bias.quantization()) return steps;
  const Quantizers own(bias.type());
  for (std::int64_t i = 0; i < bias.elements(); ++i) {
    const float weights_scale = of_channel(weights.scales(), i);
    const double units = units_per_step(own[i].scale, input.scale(), weights_scale);
    if (units == 1) continue;
    const double rescaled = std::rint(static_cast<double>(steps[i]) * units);
    check<Unsupported>(std::abs(rescaled) < 0x1p62,
                       "bias {} has scale {}, which is too far from the input's {} times the "
                       "weights' {}",
                       i, own[i].scale, input.scale(), weights_scale);
    steps[i] = static_cast<std::int64_t>(rescaled);
  }
  return steps;
}

double largest_sum(const Op& product, const TensorType& input, const TensorType& weights) {
  return static_cast<double>(filters_of(product, weights.shape).depth) * reach_of(input) *
         reach_of(weights);
}

bool sums_fit_int32(const Op& product, Operands in) {
  if (has(in, 2) && in[2].value == nullptr) return false;
  const TensorType& input = *in[0].type;
  const TensorType& type = *in[1].type;
  const double largest = largest_sum(product, input, type);
  if (largest + (has(in, 2) ? largest_plain_bias(*in[2].value) : 0) <= INT32_MAX) return true;

  const Ints bias =
      has(in, 2) ? load_bias(*in[2].value, input.quantization, type.quantization) : Ints();
  const Filters filters = filters_of(product, type.shape);
  for (std::int64_t channel = 0; channel < filters.channels; ++channel) {
    const double offset = bias.empty() ? 0 : static_cast<double>(bias[channel % bias.size()]);
    const double room = INT32_MAX - std::abs(offset);
    if (largest <= room) continue;
    const Tensor* weights = in[1].value;
    if (room < 0 || !has_elements(weights)) return false;
    const double weight = type.dtype == DType::u8
                              ? weight_of<std::uint8_t>(*weights, filters, channel)
                              : weight_of<std::int8_t>(*weights, filters, channel);
    if (weight * reach_of(input) > room) return false;
  }
  return true;
}

}  // namespace junco::ops
