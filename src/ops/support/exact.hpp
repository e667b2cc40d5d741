#pragma once

#include <cstdint>

#include "junco/op.hpp"

// The exact arithmetic of plain integers, one element at a time.

namespace junco::ops {

/// Holds every value of every integer dtype.
using Int128 = __int128_t;

/// The number that a dtype means by the bits of an int64 that it was converted to.
inline Int128 value_of(std::int64_t bits, DType dtype) {
  return dtype == DType::u64 ? Int128{static_cast<std::uint64_t>(bits)} : Int128{bits};
}

/// A scale as `numerator / 2^shift`, or as `1 / 255`.
struct Fraction {
  /// The scale is finite.
  explicit Fraction(float scale);

  std::int32_t numerator = 1;  ///< odd or zero, and of at most 24 bits
  int shift = 0;               ///< negative for a whole, even scale
  bool is_255th = false;
};

/// What fitting to a dtype needs to know of an integer of any size.
struct Exact {
  bool is_negative;
  bool is_huge;            ///< the magnitude needs more than 64 bits
  std::uint64_t low_bits;  ///< of the magnitude
};

Exact exact_result(BinaryKind kind, Int128 a, Int128 b);
Exact exact_product(Int128 a, Int128 b, const Fraction& scale, Rounding rounding);

/// A number whose low bits are what an integer dtype stores for `value`.
std::uint64_t fit(const Exact& value, DType dtype, Overflow overflow);

}  // namespace junco::ops
