#include "ops/support/exact.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "core/dtype.hpp"

namespace junco::ops {
namespace {

using Magnitude = __uint128_t;

constexpr int significand_bits = 24;

Magnitude magnitude_of(Int128 value) { return value < 0 ? -value : value; }

Exact exact(bool is_negative, Magnitude magnitude, bool has_overflowed = false) {
  return {is_negative, has_overflowed || magnitude >> 64 != 0,
          static_cast<std::uint64_t>(magnitude)};
}

Exact exact(Int128 value) { return exact(value < 0, magnitude_of(value)); }

Exact product(Int128 a, Int128 b) {
  Magnitude magnitude = 0;
  const bool has_overflowed = __builtin_mul_overflow(magnitude_of(a), magnitude_of(b), &magnitude);
  return exact((a < 0) != (b < 0), magnitude, has_overflowed);
}

/// A negative exponent gives the reciprocal rounded towards zero, which for a base of 0 is 0.
Exact power(Int128 base, Int128 exponent) {
  Magnitude factor = magnitude_of(base);
  if (exponent < 0 && factor != 1) return exact(0);
  Magnitude result = 1;
  bool has_overflowed = false;
  for (Magnitude rest = magnitude_of(exponent); rest != 0; rest >>= 1) {
    if (rest % 2 == 1) has_overflowed |= __builtin_mul_overflow(result, factor, &result);
    if (rest > 1) has_overflowed |= __builtin_mul_overflow(factor, factor, &factor);
  }
  return exact(base < 0 && exponent % 2 != 0, result, has_overflowed);
}

Int128 modulo(Int128 a, Int128 b) {
  const Int128 rest = a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

/// A negative count shifts every bit out, as a large one does.
int shift_count(Int128 count) { return count < 0 || count > 64 ? 64 : static_cast<int>(count); }

/// A magnitude that has been divided.
struct Quotient {
  Magnitude whole;
  Magnitude remainder;
  Magnitude divisor;
  bool has_overflowed;  ///< `whole` is then right in its low 64 bits
};

Quotient shift_right(Magnitude value, int shift, bool has_overflowed) {
  const Magnitude divisor = Magnitude{1} << shift;
  return {value >> shift, value & (divisor - 1), divisor, has_overflowed};
}

/// `value * factor / 2^shift`, whose dividend may have 152 bits.
Quotient scale_by(Magnitude value, Magnitude factor, int shift) {
  if (shift >= significand_bits + 2) {
    // The dividend's lowest bits lie well below the point, so only whether any is set matters.
    constexpr Magnitude lowest = (1 << significand_bits) - 1;
    const Magnitude low = (value & lowest) * factor;
    const Magnitude high = (value >> significand_bits) * factor + (low >> significand_bits);
    return shift_right(high | ((low & lowest) != 0 ? 1 : 0), shift - significand_bits, false);
  }
  Magnitude dividend = 0;
  const bool has_overflowed =
      __builtin_mul_overflow(value, factor << std::max(-shift, 0), &dividend);
  return shift_right(dividend, std::max(shift, 0), has_overflowed);
}

bool rounds_away_from_zero(const Quotient& quotient, bool is_negative, Rounding rounding) {
  if (rounding == Rounding::toward_zero) return false;
  const Magnitude twice = 2 * quotient.remainder;
  if (twice != quotient.divisor) return twice > quotient.divisor;
  return rounding == Rounding::half_up ? !is_negative : quotient.whole % 2 == 1;
}

}  // namespace

Fraction::Fraction(float scale) : is_255th(scale == 1.F / 255) {
  if (is_255th) return;
  // From the bits, since arithmetic would flush a subnormal scale.
  const auto bits = std::bit_cast<std::uint32_t>(scale);
  const int exponent = static_cast<int>(bits >> 23 & 0xff);
  const std::uint32_t significand = (bits & 0x7fffff) | (exponent > 0 ? 0x800000 : 0);
  if (significand == 0) {
    numerator = 0;
    return;
  }
  const int zeros = std::countr_zero(significand);
  numerator = static_cast<std::int32_t>(significand >> zeros) * (bits >> 31 == 0 ? 1 : -1);
  shift = 150 - std::max(exponent, 1) - zeros;
}

Exact exact_result(BinaryKind kind, Int128 a, Int128 b) {
  switch (kind) {
    case BinaryKind::add: return exact(a + b);
    case BinaryKind::subtract: return exact(a - b);
    case BinaryKind::minimum: return exact(std::min(a, b));
    case BinaryKind::maximum: return exact(std::max(a, b));
    case BinaryKind::prelu: return a < 0 ? product(a, b) : exact(a);
    case BinaryKind::divide: return exact(b == 0 ? 0 : a / b);
    case BinaryKind::squared_difference: return product(a - b, a - b);
    case BinaryKind::power: return power(a, b);
    case BinaryKind::floor_divide: return exact(b == 0 ? 0 : (a - modulo(a, b)) / b);
    case BinaryKind::modulo: return exact(b == 0 ? 0 : modulo(a, b));
    case BinaryKind::remainder: return exact(b == 0 ? 0 : a % b);
    case BinaryKind::bit_and: return exact(a & b);
    case BinaryKind::bit_or: return exact(a | b);
    case BinaryKind::bit_xor: return exact(a ^ b);
    case BinaryKind::shift_left: return product(a, Int128{1} << shift_count(b));
    case BinaryKind::shift_right: return exact(a >> shift_count(b));
    case BinaryKind::atan2: break;
  }
  return exact(0);
}

Exact exact_product(Int128 a, Int128 b, const Fraction& scale, Rounding rounding) {
  const bool is_negative = ((a < 0) != (b < 0)) != (scale.numerator < 0);
  const Magnitude magnitude = magnitude_of(a) * magnitude_of(b);
  const Quotient quotient = scale.is_255th
                                ? Quotient{magnitude / 255, magnitude % 255, 255, false}
                                : scale_by(magnitude, magnitude_of(scale.numerator), scale.shift);
  const int carry = rounds_away_from_zero(quotient, is_negative, rounding) ? 1 : 0;
  return exact(is_negative, quotient.whole + carry, quotient.has_overflowed);
}

std::uint64_t fit(const Exact& value, DType dtype, Overflow overflow) {
  std::uint64_t magnitude = value.low_bits;
  if (overflow == Overflow::saturate) {
    const IntegerRange range = range_of(dtype);
    const std::uint64_t highest =
        dtype == DType::u64 ? std::numeric_limits<std::uint64_t>::max() : range.max;
    const std::uint64_t limit =
        value.is_negative ? -static_cast<std::uint64_t>(range.min) : highest;
    magnitude = value.is_huge ? limit : std::min(magnitude, limit);
  }
  return value.is_negative ? -magnitude : magnitude;
}

}  // namespace junco::ops
