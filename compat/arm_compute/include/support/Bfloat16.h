#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <ostream>

namespace arm_compute {

/// The upper 16 bits of a float, rounded to nearest even.
class bfloat16 {
 public:
  bfloat16() = default;
  bfloat16(float number) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &number, sizeof bits);
    const std::uint32_t rounded = bits + 0x7fff + ((bits >> 16) & 1);
    bits_ = static_cast<std::uint16_t>(std::isnan(number) ? 0x7fc0 : rounded >> 16);
  }
  /// Every processor rounds alike here.
  bfloat16(float number, bool /*portable*/) : bfloat16(number) {}

  static bfloat16 max() { return std::ldexp(255.0F, 120); }
  static bfloat16 lowest() { return -max(); }

  operator float() const {
    const std::uint32_t bits = std::uint32_t{bits_} << 16;
    float number = 0;
    std::memcpy(&number, &bits, sizeof number);
    return number;
  }
  bfloat16& operator+=(float other) { return *this = *this + other; }

 private:
  std::uint16_t bits_ = 0;
};

inline float to_bf_precision(float number) { return bfloat16(number); }

}  // namespace arm_compute
