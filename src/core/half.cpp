#include "core/half.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace junco {
namespace {

/// The bits of the 16-bit float with `fraction_bits` that is nearest to `value`.
std::uint16_t narrow(double value, int fraction_bits) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const std::uint64_t sign = bits >> 63 << 15;
  const std::uint64_t infinity = 0x7fffU >> fraction_bits << fraction_bits;
  if (std::isnan(value)) return sign | infinity | 1U << (fraction_bits - 1);

  const int bias = (1 << (14 - fraction_bits)) - 1;
  const int exponent = static_cast<int>(bits >> 52 & 0x7ff) - 1023 + bias;
  const int dropped = 52 - fraction_bits + std::max(0, 1 - exponent);
  if (dropped > 54) return sign;

  // The leading one adds 1 to the exponent field, as does a carry out of the rounding.
  const std::uint64_t significand = (bits & ((1ULL << 52) - 1)) | 1ULL << 52;
  const std::uint64_t half_to_even = (1ULL << (dropped - 1)) - 1 + (significand >> dropped & 1);
  const std::uint64_t field = std::max(exponent - 1, 0);
  const std::uint64_t rounded = (significand + half_to_even) >> dropped;
  return sign | std::min((field << fraction_bits) + rounded, infinity);
}

}  // namespace

float to_float(Float16 value) {
  const std::uint32_t sign = (value.bits & 0x8000U) << 16;
  const std::uint32_t magnitude = value.bits & 0x7fffU;
  if (magnitude < 0x400) {
    const float subnormal = static_cast<float>(magnitude) * 0x1p-24F;
    return std::bit_cast<float>(sign | std::bit_cast<std::uint32_t>(subnormal));
  }
  const std::uint32_t rebias = magnitude < 0x7c00 ? 127 - 15 : 255 - 31;
  return std::bit_cast<float>(sign | ((magnitude << 13) + (rebias << 23)));
}

float to_float(BFloat16 value) { return std::bit_cast<float>(std::uint32_t{value.bits} << 16); }

Float16 to_float16(double value) { return {narrow(value, 10)}; }

BFloat16 to_bfloat16(double value) { return {narrow(value, 7)}; }

}  // namespace junco
