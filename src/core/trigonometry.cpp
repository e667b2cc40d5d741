#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

#include "core/math.hpp"

namespace junco::math {
namespace {

using std::numbers::pi;

/// The bits of 2 / pi, of which the first word is the whole part.
constexpr std::array<std::uint64_t, 20> two_over_pi = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
    0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
    0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
    0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

/// The 64 bits that start `place` bits into the table.
__uint128_t bits_at(int place) {
  const __uint128_t pair = __uint128_t{two_over_pi[place / 64]} << 64 | two_over_pi[place / 64 + 1];
  return static_cast<std::uint64_t>(pair >> (64 - place % 64));
}

/// `quarters * pi / 2 + rest`, less whole turns.
struct Angle {
  int quarters;
  double rest;  ///< within pi / 4 of zero
};

/// For a finite x that is not negative. The product with 2 / pi is taken in fixed point, with two
/// whole bits. The table's earlier bits would add only whole turns.
Angle reduce(double x) {
  if (x <= pi / 4) return {0, x};
  int exponent = 0;
  const auto significand = static_cast<std::uint64_t>(std::frexp(x, &exponent) * 0x1p53);
  const int place = 64 + (exponent - 53) - 2;
  const __uint128_t quarters = significand * (bits_at(place) << 64 | bits_at(place + 64)) +
                               (significand * bits_at(place + 128) >> 64);
  const auto nearest = static_cast<int>((quarters + (__uint128_t{1} << 125)) >> 126);
  const auto fraction = static_cast<__int128_t>(quarters << 2);
  return {nearest, static_cast<double>(fraction) * 0x1p-128 * (pi / 2)};
}

/// The Taylor series of cos(x) if `first` is 1, and of sin(x) / x if it is 2, less its leading 1.
double series(double x, int first) {
  double tail = 0;
  for (int n = first + 18; n >= first; n -= 2) tail = (1 + tail) * (-x * x / (n * (n + 1)));
  return tail;
}

/// The sine of `|x|` and so many quarter turns.
double shifted_sine(double x, int shift) {
  if (!std::isfinite(x)) return std::numeric_limits<double>::quiet_NaN();
  const auto [quarters, rest] = reduce(std::abs(x));
  const int quadrant = (quarters + shift) % 4;
  const double value = quadrant % 2 == 0 ? rest + rest * series(rest, 2) : 1 + series(rest, 1);
  return quadrant < 2 ? value : -value;
}

/// By its Taylor series, for x within 1/2 of zero.
double atan_near_zero(double x) {
  double tail = 0;
  for (int n = 57; n >= 3; n -= 2) tail = (tail + 1.0 / n) * (-x * x);
  return x + x * tail;
}

}  // namespace

double sin(double x) { return std::copysign(1.0, x) * shifted_sine(x, 0); }

double cos(double x) { return shifted_sine(x, 1); }

double tan(double x) { return sin(x) / cos(x); }

double asin(double x) { return atan(x / std::sqrt((1 - x) * (1 + x))); }

double acos(double x) { return 2 * atan(std::sqrt((1 - x) / (1 + x))); }

double atan(double x) {
  const double a = std::abs(x);
  if (a <= 0.5) return std::copysign(atan_near_zero(a), x);
  return std::copysign(
      a <= 2 ? pi / 4 + atan_near_zero((a - 1) / (a + 1)) : pi / 2 - atan_near_zero(1 / a), x);
}

double atan2(double y, double x) {
  if (std::isnan(x) || std::isnan(y)) return x + y;
  const double slope = y == 0 ? 0 : std::abs(y) == std::abs(x) ? 1 : std::abs(y / x);
  return std::copysign(std::signbit(x) ? pi - atan(slope) : atan(slope), y);
}

}  // namespace junco::math
