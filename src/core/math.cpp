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

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

// Beyond this, 1 is lost beside x * x.
constexpr double huge = 0x1p28;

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

/// log(1 + x) for x from -1/2 to 1, as 2 atanh(s) with s at most 1/3.
double log1p_to_one(double x) {
  const double s = x / (2 + x);
  double tail = 0;
  for (int n = 37; n >= 3; n -= 2) tail = (tail + 1.0 / n) * (s * s);
  return x - s * (x - 2 * tail);  // 2 s = x - s x, whose larger term is exact
}

/// By its Taylor series, for x within 1 of zero.
double erf_near_zero(double x) {
  double series = 0;
  for (int n = 20; n >= 1; --n) series = (series + 1.0 / (2 * n + 1)) * (-x * x / n);
  return 2 * std::numbers::inv_sqrtpi * (x + x * series);
}

/// By Laplace's continued fraction, for x of 1 or more.
double erfc_tail(double x) {
  if (x > 28) return 0;
  // Cut off at depth n, the fraction is wrong by about exp(-2 x sqrt(2 n)).
  double fraction = x;
  for (int n = 16 + static_cast<int>(200 / (x * x)); n >= 1; --n) fraction = x + 0.5 * n / fraction;
  const double head = static_cast<float>(x);  // short, so that its square is exact
  return std::numbers::inv_sqrtpi / fraction * exp((head - x) * (head + x)) * exp(-head * head);
}

}  // namespace

double exp(double x) {
  if (std::isnan(x)) return x;
  if (x > 710) return infinity;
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

double softplus(double x) { return (x > 0 ? x : 0) + log1p_to_one(exp(-std::abs(x))); }

double erfc(double x) {
  if (x >= 1) return erfc_tail(x);
  return x <= -1 ? 2 - erfc_tail(-x) : 1 - erf_near_zero(x);
}

double erf(double x) {
  if (x == 0) return x;
  return std::abs(x) >= 1 ? std::copysign(1 - erfc_tail(std::abs(x)), x) : erf_near_zero(x);
}

double log(double x) {
  if (x == 0) return -infinity;
  if (x < 0) return not_a_number;
  if (!std::isfinite(x)) return x;
  int exponent = 0;
  double fraction = std::frexp(x, &exponent);
  if (fraction < std::numbers::sqrt2 / 2) {
    fraction *= 2;
    --exponent;
  }
  return exponent * ln2_high + (log1p_to_one(fraction - 1) + exponent * ln2_low);
}

double log1p(double x) {
  if (x == 0) return x;
  return x >= -0.5 && x <= 1 ? log1p_to_one(x) : log(1 + x);
}

double pow(double x, double y) {
  if (y == 0 || x == 1 || (x == -1 && std::isinf(y))) return 1;
  if (x < 0 && std::isfinite(x) && std::floor(y) != y) return not_a_number;
  const double magnitude = exp(y * log(std::abs(x)));
  return std::abs(std::fmod(y, 2)) == 1 ? std::copysign(magnitude, x) : magnitude;
}

double sinh(double x) {
  if (std::abs(x) > negligible) return std::copysign(cosh(x), x);
  const double growth = expm1(std::abs(x));
  return std::copysign((growth + growth / (growth + 1)) / 2, x);
}

double cosh(double x) {
  if (std::abs(x) < 700) return (exp(x) + exp(-x)) / 2;
  const double root = exp(std::abs(x) / 2);
  return root / 2 * root;
}

double asinh(double x) {
  const double a = std::abs(x);
  if (a > huge) return std::copysign(log(a) + std::numbers::ln2, x);
  return std::copysign(log1p(a + a * a / (1 + std::sqrt(1 + a * a))), x);
}

double acosh(double x) {
  if (x < 1) return not_a_number;
  if (x > huge) return log(x) + std::numbers::ln2;
  const double excess = x - 1;
  return log1p(excess + std::sqrt(excess * (x + 1)));
}

double atanh(double x) {
  const double a = std::abs(x);
  return a > 1 ? not_a_number : std::copysign(log1p(2 * a / (1 - a)) / 2, x);
}

}  // namespace junco::math
