#include "passes/simplify/formulas/constants.hpp"

#include <cmath>
#include <initializer_list>
#include <numbers>

namespace junco::passes::formulas {
namespace {

/// Whether `written` is `exact` as float32 arithmetic gives it, or as five to seven digits do.
bool is_rounding_of(double written, double exact) {
  const double error = std::abs(written - exact) / exact;
  if (error > 1e-5 || static_cast<float>(exact) == exact) return false;
  if (error <= 0x1p-22) return true;
  for (int digits = 5; digits <= 7; ++digits) {
    const double scale = std::pow(10.0, digits - std::ceil(std::log10(exact)));
    if (static_cast<float>(std::round(exact * scale) / scale) == written) return true;
  }
  return false;
}

}  // namespace

double meant_by(double constant, double count) {
  constexpr double slope = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;  // of GELU's tanh
  constexpr double cubic = 0.044715;
  for (const double known : {5.0, 6.0, std::numbers::sqrt2, cubic, slope, 2 * slope, cubic * slope,
                             2 * cubic * slope, count}) {
    for (const double exact : {known, 1 / known}) {
      if (is_rounding_of(std::abs(constant), exact)) return std::copysign(exact, constant);
    }
  }
  return constant;
}

}  // namespace junco::passes::formulas
