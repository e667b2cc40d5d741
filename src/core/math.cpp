#include "core/math.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

namespace junco::math {
namespace {

// ln 2 in two parts. The first has 32 bits, so its product with any exponent is exact.
constexpr double ln2_high = 0x1.62e42feep-1;
constexpr double ln2_low = 0x1.a39ef35793c76p-33;

// Beyond this, exp(-x) is lost beside 1.
constexpr double negligible = 40;

// Within ln(2) / 2 of zero, the next term of the series is below 2^-60 of the sum.
constexpr int degree = 14;
constexpr auto inverse_factorials = [] {
  std::array<double, degree + 1> inverses{1};
  double factorial = 1;
  for (int n = 1; n <= degree; ++n) {
    factorial *= n;
    inverses[n] = 1 / factorial;
  }
  return inverses;
}();

/// The number `2^exponent * (1 + excess)`.
struct Split {
  int exponent;
  double excess;
};

Split split_exp(double x) {
  const int exponent = static_cast<int>(x * std::numbers::log2e + (x < 0 ? -0.5 : 0.5));
  const double rest = (x - exponent * ln2_high) - exponent * ln2_low;
  double tail = 0;
  for (int n = degree; n >= 2; --n) tail = tail * rest + inverse_factorials[n];
  return {exponent, rest + rest * rest * tail};
}

/// For the exponent of a normal number.
double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
}

}  // namespace

double exp(double x) {
  if (std::isnan(x)) return x;
  if (x > 710) return std::numeric_limits<double>::infinity();
  if (x < -746) return 0;
  const auto [exponent, excess] = split_exp(x);
  // In two halves, since the whole power may be out of range where the result is not.
  return (1 + excess) * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2);
}

double expm1(double x) {
  if (std::isnan(x) || x == 0) return x;
  if (std::abs(x) > negligible) return exp(x) - 1;
  const auto [exponent, excess] = split_exp(x);
  const double power = power_of_two(exponent);
  return (power - 1) + power * excess;
}

double tanh(double x) {
  if (2 * std::abs(x) > negligible) return std::copysign(1.0, x);
  const double growth = expm1(2 * std::abs(x));
  return std::copysign(growth / (growth + 2), x);
}

double sigmoid(double x) {
  const double decay = exp(-std::abs(x));
  return (x < 0 ? decay : 1) / (1 + decay);
}

}  // namespace junco::math
