#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "arm_compute/core/CoreTypes.h"

namespace arm_compute {

using qasymm8_signed_t = int8_t;
using qasymm8_t = uint8_t;
using qsymm16_t = int16_t;
using qasymm16_t = uint16_t;

/// A stored value `q` means `(q - offset) * scale`.
struct UniformQuantizationInfo {
  UniformQuantizationInfo() = default;
  UniformQuantizationInfo(float step, int32_t zero) : scale(step), offset(zero) {}
  bool empty() const { return scale == 0 && offset == 0; }
  bool operator==(const UniformQuantizationInfo& other) const {
    return scale == other.scale && offset == other.offset;
  }
  bool operator!=(const UniformQuantizationInfo& other) const { return !(*this == other); }

  float scale = 0;
  int32_t offset = 0;
};

/// One scale and offset, or one for each channel.
class QuantizationInfo {
 public:
  QuantizationInfo() = default;
  QuantizationInfo(float scale) : scales_(1, scale) {}
  QuantizationInfo(float scale, int offset, bool is_dynamic = false)
      : scales_(1, scale), offsets_(1, offset), is_dynamic_(is_dynamic) {}
  QuantizationInfo(std::vector<float> scales) : scales_(std::move(scales)) {}
  QuantizationInfo(std::vector<float> scales, std::vector<int32_t> offsets, bool is_dynamic = false)
      : scales_(std::move(scales)), offsets_(std::move(offsets)), is_dynamic_(is_dynamic) {}

  const std::vector<float>& scale() const { return scales_; }
  const std::vector<int32_t>& offset() const { return offsets_; }
  bool is_dynamic() const { return is_dynamic_; }
  bool empty() const { return scales_.empty() && offsets_.empty(); }
  UniformQuantizationInfo uniform() const {
    return {scales_.empty() ? 0 : scales_[0], offsets_.empty() ? 0 : offsets_[0]};
  }
  operator UniformQuantizationInfo() const { return uniform(); }

  bool operator==(const QuantizationInfo& other) const {
    return scales_ == other.scales_ && offsets_ == other.offsets_;
  }
  bool operator!=(const QuantizationInfo& other) const { return !(*this == other); }

 private:
  std::vector<float> scales_;
  std::vector<int32_t> offsets_;
  bool is_dynamic_ = false;
};

namespace detail {

inline float rounded(float value, RoundingPolicy policy) {
  if (policy == RoundingPolicy::TO_ZERO) return std::trunc(value);
  return policy == RoundingPolicy::TO_NEAREST_UP ? std::round(value) : std::nearbyint(value);
}

template <class T>
T quantized(float value, const UniformQuantizationInfo& info, RoundingPolicy policy) {
  const float steps = rounded(value / info.scale, policy) + static_cast<float>(info.offset);
  using Limits = std::numeric_limits<T>;
  return static_cast<T>(std::fmin(std::fmax(steps, Limits::min()), Limits::max()));
}

}  // namespace detail

inline int round(float value, RoundingPolicy policy) {
  return static_cast<int>(detail::rounded(value, policy));
}

inline uint8_t quantize_qasymm8(float value, const UniformQuantizationInfo& info,
                                RoundingPolicy policy = RoundingPolicy::TO_NEAREST_UP) {
  return detail::quantized<uint8_t>(value, info, policy);
}
inline int8_t quantize_qasymm8_signed(float value, const UniformQuantizationInfo& info,
                                      RoundingPolicy policy = RoundingPolicy::TO_NEAREST_UP) {
  return detail::quantized<int8_t>(value, info, policy);
}
inline uint16_t quantize_qasymm16(float value, const UniformQuantizationInfo& info,
                                  RoundingPolicy policy = RoundingPolicy::TO_NEAREST_UP) {
  return detail::quantized<uint16_t>(value, info, policy);
}
inline int16_t quantize_qsymm16(float value, const UniformQuantizationInfo& info,
                                RoundingPolicy policy = RoundingPolicy::TO_NEAREST_UP) {
  return detail::quantized<int16_t>(value, {info.scale, 0}, policy);
}
inline int8_t quantize_qsymm8(float value, const UniformQuantizationInfo& info) {
  return quantize_qasymm8_signed(value, {info.scale, 0});
}
inline int8_t quantize_qsymm8_per_channel(float value, const QuantizationInfo& info,
                                          size_t channel = 0,
                                          RoundingPolicy policy = RoundingPolicy::TO_NEAREST_UP) {
  return quantize_qasymm8_signed(value, {info.scale().at(channel), 0}, policy);
}

inline float dequantize(int32_t value, float scale, int32_t offset = 0) {
  return static_cast<float>(value - offset) * scale;
}
inline float dequantize_qasymm8(uint8_t value, const UniformQuantizationInfo& info) {
  return dequantize(value, info.scale, info.offset);
}
inline float dequantize_qasymm8_signed(int8_t value, const UniformQuantizationInfo& info) {
  return dequantize(value, info.scale, info.offset);
}
inline float dequantize_qasymm16(uint16_t value, const UniformQuantizationInfo& info) {
  return dequantize(value, info.scale, info.offset);
}
inline float dequantize_qsymm8(int8_t value, const UniformQuantizationInfo& info) {
  return dequantize(value, info.scale);
}
inline float dequantize_qsymm16(int16_t value, const UniformQuantizationInfo& info) {
  return dequantize(value, info.scale);
}
inline float dequantize_s32(int32_t value, const UniformQuantizationInfo& info) {
  return dequantize(value, info.scale, info.offset);
}

/// For uint8_t or int8_t.
template <class Stored = uint8_t>
struct Qasymm8QuantizationHelper {
  static Stored quantize(float value, const UniformQuantizationInfo& info,
                         RoundingPolicy policy = RoundingPolicy::TO_NEAREST_UP) {
    return detail::quantized<Stored>(value, info, policy);
  }
  static float dequantize(Stored value, const UniformQuantizationInfo& info) {
    return dequantize_s32(value, info);
  }
};

}  // namespace arm_compute
