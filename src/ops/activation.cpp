#include "ops/activation.hpp"

#include <algorithm>
#include <cmath>

#include "core/math.hpp"
#include "ops/checks.hpp"
#include "ops/convert.hpp"
#include "ops/elements.hpp"
#include "ops/names.hpp"
#include "ops/quantized.hpp"

namespace junco::ops {
namespace {

/// Clamps to the integers between the bounds, which saturate to the dtype.
void clamp_integers(const Activation& clamp, const Tensor& x, const Tensor& y) {
  visit_dtype(x.dtype(), [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      const T low = convert<T>(std::ceil(clamp.alpha));
      const T high = convert<T>(std::floor(clamp.beta));
      std::ranges::transform(x.values<T>(), y.mutable_values<T>().begin(),
                             [&](T value) { return std::clamp(value, low, high); });
    }
  });
}

}  // namespace

void check_function(const Activation& function, const Encoding& encoding) {
  const auto [kind, alpha, beta] = function;
  const bool is_plain_integer = numbers_of(encoding) == Numbers::integers;
  if (kind == UnaryKind::clamp) {
    check(alpha <= beta, "clamp needs alpha <= beta, and has {} and {}", alpha, beta);
    check(!is_plain_integer || std::ceil(alpha) <= beta, "no {} lies between {} and {}", encoding,
          alpha, beta);
  } else if (kind != UnaryKind::identity) {
    check(!is_plain_integer, "{} needs float or quantized values, not {}", name_of(kind), encoding);
    check(std::isfinite(alpha) && std::isfinite(beta),
          "{} needs a finite alpha and beta, and has {} and {}", name_of(kind), alpha, beta);
  }
}

double apply_real(const Activation& function, double x) {
  switch (function.kind) {
    case UnaryKind::identity: break;
    case UnaryKind::clamp: return std::clamp<double>(x, function.alpha, function.beta);
    case UnaryKind::leaky_relu: return x < 0 ? function.alpha * x : x;
    case UnaryKind::sigmoid: return math::sigmoid(x);
    case UnaryKind::tanh: return math::tanh(x);
    case UnaryKind::hard_swish: return x * std::clamp(x + 3, 0.0, 6.0) / 6;
  }
  return x;
}

void apply_function(const Activation& function, const Tensor& x, const Tensor& y) {
  if (x.quantization()) {
    const Ints stored = load<std::int64_t>(x);
    const Quantizer from(x.type().encoding());
    const Quantizer to(y.type().encoding());
    generate(y, [&](std::int64_t i) { return apply_quantized(function, stored[i], from, to); });
  } else if (function.kind == UnaryKind::identity) {
    copy_bytes(x, y);
  } else if (is_float(x.dtype())) {
    const std::vector<double> values = load<double>(x);
    generate(y, [&](std::int64_t i) { return apply_real(function, values[i]); });
  } else {
    clamp_integers(function, x, y);
  }
}

void activate(const Activation& function, const Tensor& result) {
  if (function.kind != UnaryKind::identity) apply_function(function, result, result);
}

}  // namespace junco::ops
