#include "ops/support/delicate.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace junco::ops {
namespace {

/// The greatest power of two that divides a finite number other than 0: 4 for 12, and 0.25 for
/// 0.75.
double step_of(double number) {
  int exponent = 0;
  const auto digits = static_cast<std::uint32_t>(std::frexp(std::abs(number), &exponent) * 0x1p24);
  return std::ldexp(1.0, exponent - 24 + std::countr_zero(digits));
}

}  // namespace

bool are_coarse(std::span<const float> weights) {
  constexpr double most_steps = 1 << 12;
  double step = std::numeric_limits<double>::infinity();
  double largest = 0;
  for (const double weight : weights) {
    if (weight == 0) continue;
    if (!std::isfinite(weight)) return false;
    step = std::min(step, step_of(weight));
    largest = std::max(largest, std::abs(weight));
    if (step < 1 && largest > most_steps * step) return false;
  }
  return largest > 0;
}

bool is_guard(const Tensor& addend) {
  if (addend.dtype() != DType::f32 || addend.elements() == 0) return false;
  const std::span<const float> values = addend.values<float>();
  const float size = std::abs(values[0]);
  if (size == 0 || (size >= 0x1p-8F && size <= 0x1p12F)) return false;
  return std::ranges::all_of(values, [&](float value) { return value == values[0]; });
}

bool has_subnormal_bound(const Activation& activation) {
  return activation.kind == UnaryKind::clamp &&
         (std::fpclassify(activation.alpha) == FP_SUBNORMAL ||
          std::fpclassify(activation.beta) == FP_SUBNORMAL);
}

}  // namespace junco::ops
