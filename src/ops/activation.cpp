#include "ops/activation.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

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

/// `x * gate`, where a closed gate stops an infinity too.
double gated(double x, double gate) { return gate == 0 ? std::copysign(0.0, x) : x * gate; }

}  // namespace

void check_function(const Activation& function, const Encoding& encoding) {
  const auto [kind, alpha, beta] = function;
  const bool is_plain_integer = numbers_of(encoding) == Numbers::integers;
  check(encoding.dtype != DType::boolean || kind == UnaryKind::identity, "{} needs numbers, not {}",
        name_of(kind), encoding);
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
  const double alpha = function.alpha;
  const double beta = function.beta;
  switch (function.kind) {
    case UnaryKind::identity: break;
    default: fail<Unsupported>("PENDING");
    case UnaryKind::clamp: return std::clamp(x, alpha, beta);
    case UnaryKind::leaky_relu: return x < 0 ? alpha * x : x;
    case UnaryKind::sigmoid: return math::sigmoid(x);
    case UnaryKind::tanh: return math::tanh(x);
    case UnaryKind::hard_swish: return x >= 3 ? x : gated(x, std::max(x + 3, 0.0)) / 6;
    case UnaryKind::scaled_tanh: return alpha * math::tanh(beta * x);
    case UnaryKind::softplus: return math::softplus(x);
    case UnaryKind::elu: return x < 0 ? alpha * math::expm1(x) : x;
    case UnaryKind::swish: return gated(x, math::sigmoid(alpha * x));
    case UnaryKind::gelu: return gated(x, math::erfc(-x / std::numbers::sqrt2) / 2);
    case UnaryKind::linear: return alpha * x + beta;
    case UnaryKind::abs: return std::abs(x);
    case UnaryKind::square: return x * x;
    case UnaryKind::sqrt: return std::sqrt(x);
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
