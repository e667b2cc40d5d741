#include "ops/support/quantized.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/arithmetic.hpp"
#include "core/math.hpp"
#include "ops/support/activation.hpp"
#include "ops/support/indexing.hpp"

namespace junco::ops {
namespace {

/// An infinite multiplier would make NaN of a zero.
float capped(float multiplier) {
  constexpr float largest = std::numeric_limits<float>::max();
  return std::clamp(multiplier, -largest, largest);
}

}  // namespace

Quantizer::Quantizer(const Encoding& encoding)
    : scale(encoding.quantization.scale()),
      zero_point(encoding.quantization.zero_point()),
      range(range_of(encoding.dtype)) {}

std::int64_t Quantizer::round(float steps) const {
  if (std::isnan(steps)) return zero_point;
  constexpr float far = 0x1p62F;  // leaves room for the zero point in an int64
  const auto rounded = static_cast<std::int64_t>(std::rint(std::clamp(steps, -far, far)));
  return std::clamp(rounded + zero_point, range.min, range.max);
}

Quantizers::Quantizers(const TensorType& type)
    : quantization_(type.quantization), first_(type.encoding()) {
  if (const std::optional<int> axis = quantization_.axis()) {
    has_axis_ = true;
    extent_ = type.shape[*axis];
    stride_ = strides_of(type.shape)[*axis];
  }
}

Quantizer Quantizers::operator[](std::int64_t offset) const {
  if (!has_axis_) return first_;
  std::int64_t index = offset / stride_ % extent_;
  if (const std::int64_t block = quantization_.block_size(); block > 0) {
    const std::int64_t outer = offset / stride_ / extent_;
    index = (outer * ceil_div(extent_, block) + index / block) * stride_ + offset % stride_;
  }
  Quantizer quantizer = first_;
  quantizer.scale = quantization_.scales()[index];
  quantizer.zero_point = quantization_.zero_points()[index];
  return quantizer;
}

float product_multiplier(float a_scale, float b_scale, float output_scale, float factor) {
  return capped(a_scale * b_scale * factor / output_scale);
}

float rescale_multiplier(float scale, float output_scale) { return capped(scale / output_scale); }

float mean_multiplier(float scale, float output_scale, std::int64_t count) {
  return capped(scale / (output_scale * static_cast<float>(count)));
}

std::int64_t apply_quantized(const Activation& function, std::int64_t stored, const Quantizer& from,
                             const Quantizer& to) {
  return to.quantize(static_cast<float>(apply_real(function, from.dequantize(stored))));
}

std::int32_t softmax_weight(std::int64_t distance, float scale, float beta) {
  const double decay = std::abs(double{beta}) * scale * static_cast<double>(distance);
  return static_cast<std::int32_t>(std::rint(math::exp(-decay) * 0x1p23));
}

float softmax_multiplier(std::int64_t total, float output_scale) {
  return 1 / (static_cast<float>(total) * output_scale);
}

}  // namespace junco::ops
