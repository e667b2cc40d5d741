#pragma once

#include <cstdint>
#include <vector>

#include "core/dtype.hpp"
#include "junco/op.hpp"

// The arithmetic of quantized numbers, as docs/numerics.md states it. References and backends both
// take their constants from here, so they cannot round them differently.

namespace junco::ops {

/// An encoding with one scale, unpacked.
struct Quantizer {
  /// Takes the first scale and zero point.
  explicit Quantizer(const Encoding& encoding);

  /// Rounds half to even, adds the zero point and saturates. NaN gives the zero point.
  std::int64_t round(float steps) const;
  std::int64_t quantize(float real) const { return round(real / scale); }
  std::int64_t requantize(std::int64_t sum, float multiplier) const {
    return round(static_cast<float>(sum) * multiplier);
  }
  float dequantize(std::int64_t stored) const {
    return static_cast<float>(stored - zero_point) * scale;
  }

  float scale;
  std::int32_t zero_point;
  IntegerRange range;
};

/// The Quantizer of each element of a quantized tensor, whatever the form of its quantization.
class Quantizers {
 public:
  /// The shape is static.
  explicit Quantizers(const TensorType& type);

  /// For the element at a row-major offset.
  Quantizer operator[](std::int64_t offset) const;

 private:
  Quantization quantization_;
  Quantizer first_;
  bool has_axis_ = false;
  std::int64_t extent_ = 1;  // of the quantization's axis
  std::int64_t stride_ = 1;
};

/// Requantizes a sum of products: `((a * b) * factor) / output`. Like the next two, it stops at the
/// largest finite float.
float product_multiplier(float a_scale, float b_scale, float output_scale, float factor = 1);
/// Requantizes one value, or a plain sum.
float rescale_multiplier(float scale, float output_scale);  // scale / output
/// Requantizes the sum of `count` values to their mean.
float mean_multiplier(float scale, float output_scale, std::int64_t count);  // s / (output * count)

/// What a function makes of one stored value: dequantize, apply, round to float32, quantize.
std::int64_t apply_quantized(const Activation& function, std::int64_t stored, const Quantizer& from,
                             const Quantizer& to);

/// Softmax's integer weight for a value `distance` stored steps from the one that gets the most:
/// `round(exp(-abs(beta) * scale * distance) * 2^23)`. That one is the maximum, or the minimum
/// when beta is negative.
std::int32_t softmax_weight(std::int64_t distance, float scale, float beta);
/// Requantizes each weight of a row whose weights add up to `total`: `1 / (float(total) * output)`.
float softmax_multiplier(std::int64_t total, float output_scale);

}  // namespace junco::ops
