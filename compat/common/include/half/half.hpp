#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

namespace half_float {

/// An IEEE half-precision number, under the name that both Arm libraries give theirs. Arithmetic is
/// done in float, and rounds to nearest even when it is stored.
class half {
 public:
  half() = default;
  template <class Number, class = std::enable_if_t<std::is_arithmetic<Number>::value>>
  explicit half(Number value) : bits_(encode(static_cast<float>(value))) {}

  static half from_bits(std::uint16_t bits) {
    half number;
    number.bits_ = bits;
    return number;
  }

  operator float() const {
    const int exponent = (bits_ >> 10) & 31;
    const int fraction = bits_ & 1023;
    float magnitude = std::ldexp(static_cast<float>(fraction + 1024), exponent - 25);
    if (exponent == 0) magnitude = std::ldexp(static_cast<float>(fraction), -24);
    if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
    return (bits_ & sign_bit) != 0 ? -magnitude : magnitude;
  }

  half& operator=(float value) {
    bits_ = encode(value);
    return *this;
  }
  half& operator+=(float other) { return *this = static_cast<float>(*this) + other; }
  half& operator-=(float other) { return *this = static_cast<float>(*this) - other; }
  half& operator*=(float other) { return *this = static_cast<float>(*this) * other; }
  half& operator/=(float other) { return *this = static_cast<float>(*this) / other; }
  half operator-() const { return from_bits(bits_ ^ sign_bit); }

 private:
  static constexpr std::uint16_t sign_bit = 0x8000;

  static std::uint16_t encode(float value) {
    const int sign = std::signbit(value) ? int{sign_bit} : 0;
    const float magnitude = std::fabs(value);
    if (std::isnan(value)) return static_cast<std::uint16_t>(sign | 0x7e00);
    if (magnitude >= 65520.0F) return static_cast<std::uint16_t>(sign | 0x7c00);
    // Subnormals have the steps of the lowest exponent. A carry moves into the exponent by itself.
    const int exponent = magnitude < 1.0F / 16384 ? -14 : std::ilogb(magnitude);
    const int steps = static_cast<int>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
    return static_cast<std::uint16_t>(sign | (((exponent + 14) << 10) + steps));
  }

  std::uint16_t bits_ = 0;
};

// Templates, so that they apply only when both sides are halves.
template <class T>
using if_half = std::enable_if_t<std::is_same<T, half>::value, half>;

template <class T>
if_half<T> operator+(T a, T b) {
  return a += b;
}
template <class T>
if_half<T> operator-(T a, T b) {
  return a -= b;
}
template <class T>
if_half<T> operator*(T a, T b) {
  return a *= b;
}
template <class T>
if_half<T> operator/(T a, T b) {
  return a /= b;
}

template <class To, class From>
To half_cast(From value) {
  return static_cast<To>(value);
}

namespace literal {
inline half operator""_h(long double value) { return half(value); }
}  // namespace literal

}  // namespace half_float

namespace std {

template <>
class numeric_limits<half_float::half> : public numeric_limits<float> {
  using half = half_float::half;

 public:
  static constexpr int digits = 11;
  static constexpr int digits10 = 3;
  static constexpr int max_digits10 = 5;
  static constexpr int min_exponent = -13;
  static constexpr int min_exponent10 = -4;
  static constexpr int max_exponent = 16;
  static constexpr int max_exponent10 = 4;

  static half min() { return half::from_bits(0x0400); }
  static half max() { return half::from_bits(0x7bff); }
  static half lowest() { return half::from_bits(0xfbff); }
  static half epsilon() { return half::from_bits(0x1400); }
  static half round_error() { return half::from_bits(0x3800); }
  static half infinity() { return half::from_bits(0x7c00); }
  static half quiet_NaN() { return half::from_bits(0x7e00); }
  static half signaling_NaN() { return half::from_bits(0x7d00); }
  static half denorm_min() { return half::from_bits(0x0001); }
};

}  // namespace std
