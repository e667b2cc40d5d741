#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <iosfwd>
#include <limits>
#include <type_traits>
#include <utility>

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

  /// Rounds once, where the constructor goes through float.
  static half nearest(double value) { return from_bits(encode(value)); }
  std::uint16_t bits() const { return bits_; }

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
  half& operator++() { return *this += 1; }
  half& operator--() { return *this -= 1; }
  half operator++(int) { return std::exchange(*this, half(*this + 1)); }
  half operator--(int) { return std::exchange(*this, half(*this - 1)); }
  half operator+() const { return *this; }
  half operator-() const { return from_bits(bits_ ^ sign_bit); }

 private:
  static constexpr std::uint16_t sign_bit = 0x8000;

  static std::uint16_t encode(double value) {
    const int sign = std::signbit(value) ? int{sign_bit} : 0;
    const double magnitude = std::fabs(value);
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

template <class Char, class Traits>
std::basic_istream<Char, Traits>& operator>>(std::basic_istream<Char, Traits>& stream,
                                             half& number) {
  double value = 0;
  if (stream >> value) number = half::nearest(value);
  return stream;
}

// Those of <cmath>, worked out in float.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define JUNCO_HALF_FUNCTION(name)                                        \
  template <class T, class... Ts>                                        \
  if_half<T> name(T first, Ts... others) {                               \
    return half(std::name(float{first}, static_cast<float>(others)...)); \
  }
// clang-format off
JUNCO_HALF_FUNCTION(abs) JUNCO_HALF_FUNCTION(fabs) JUNCO_HALF_FUNCTION(copysign)
JUNCO_HALF_FUNCTION(fmin) JUNCO_HALF_FUNCTION(fmax) JUNCO_HALF_FUNCTION(fmod) JUNCO_HALF_FUNCTION(fma)
JUNCO_HALF_FUNCTION(floor) JUNCO_HALF_FUNCTION(ceil) JUNCO_HALF_FUNCTION(trunc)
JUNCO_HALF_FUNCTION(round) JUNCO_HALF_FUNCTION(rint) JUNCO_HALF_FUNCTION(nearbyint)
JUNCO_HALF_FUNCTION(sqrt) JUNCO_HALF_FUNCTION(cbrt) JUNCO_HALF_FUNCTION(hypot) JUNCO_HALF_FUNCTION(pow)
JUNCO_HALF_FUNCTION(exp) JUNCO_HALF_FUNCTION(exp2) JUNCO_HALF_FUNCTION(expm1) JUNCO_HALF_FUNCTION(erf)
JUNCO_HALF_FUNCTION(log) JUNCO_HALF_FUNCTION(log2) JUNCO_HALF_FUNCTION(log10) JUNCO_HALF_FUNCTION(log1p)
JUNCO_HALF_FUNCTION(sin) JUNCO_HALF_FUNCTION(cos) JUNCO_HALF_FUNCTION(tan) JUNCO_HALF_FUNCTION(atan2)
JUNCO_HALF_FUNCTION(asin) JUNCO_HALF_FUNCTION(acos) JUNCO_HALF_FUNCTION(atan)
JUNCO_HALF_FUNCTION(sinh) JUNCO_HALF_FUNCTION(cosh) JUNCO_HALF_FUNCTION(tanh)
// clang-format on
#undef JUNCO_HALF_FUNCTION
    // NOLINTEND(bugprone-macro-parentheses)

    inline bool isnan(half number) {
  return std::isnan(float{number});
}
inline bool isinf(half number) { return std::isinf(float{number}); }
inline bool isfinite(half number) { return std::isfinite(float{number}); }
inline bool isnormal(half number) { return isfinite(number) && (number.bits() & 0x7c00) != 0; }
inline bool signbit(half number) { return std::signbit(float{number}); }

inline half nextafter(half from, half towards) {
  if (isnan(from) || isnan(towards)) return from + towards;
  if (from == towards) return towards;
  if (from == 0) return half::from_bits(towards < 0 ? 0x8001 : 0x0001);
  const bool grows = (from < towards) != signbit(from);
  return half::from_bits(static_cast<std::uint16_t>(from.bits() + (grows ? 1 : -1)));
}

namespace detail {

/// Whether a style of rounding forbids `result` for `exact`.
inline bool overshoots(double result, double exact, std::float_round_style style) {
  if (style == std::round_toward_infinity) return result < exact;
  if (style == std::round_toward_neg_infinity) return result > exact;
  return style == std::round_toward_zero && std::fabs(result) > std::fabs(exact);
}

inline half converted(double exact, std::float_round_style style, half /*type*/) {
  const half result = half::nearest(exact);
  if (!overshoots(result, exact, style)) return result;
  return nextafter(result, half(exact > result ? INFINITY : -INFINITY));
}

template <class To>
To converted(double exact, std::float_round_style style, To /*type*/) {
  if (!std::is_integral<To>::value) return static_cast<To>(exact);
  const double whole = std::nearbyint(exact);
  return static_cast<To>(overshoots(whole, exact, style) ? whole + (exact > whole ? 1 : -1)
                                                         : whole);
}

}  // namespace detail

/// Converts to or from a half with one rounding. That goes for an integer result too.
template <class To, std::float_round_style style = std::round_to_nearest, class From>
To half_cast(From value) {
  return detail::converted(static_cast<double>(value), style, To());
}

namespace literal {
inline half operator""_h(long double value) { return half(value); }
}  // namespace literal

}  // namespace half_float

namespace std {

template <>
struct hash<half_float::half> : hash<float> {};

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
