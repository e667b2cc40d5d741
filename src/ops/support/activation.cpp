#include "ops/support/activation.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/math.hpp"
#include "junco/ops/names.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/convert.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/quantized.hpp"

namespace junco::ops {
namespace {

/// `x * gate`, where a closed gate stops an infinity too.
double gated(double x, double gate) { return gate == 0 ? std::copysign(0.0, x) : x * gate; }

/// As (1 + tanh(t)) / 2 is sigmoid(2 t), in which nothing cancels.
double gelu_tanh(double x) {
  constexpr double slope = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return gated(x, math::sigmoid(slope * (x + 0.044715 * x * x * x)));
}

template <class T>
void map_integers(const Activation& function, const T* x, T* y, std::int64_t count) {
  const auto each = [&](const auto& result) {
    for (std::int64_t i = 0; i < count; ++i) y[i] = static_cast<T>(result(x[i]));
  };
  const T low = convert<T>(std::ceil(function.alpha));
  const T high = convert<T>(std::floor(function.beta));
  switch (function.kind) {
    case UnaryKind::clamp: return each([&](T v) { return std::clamp(v, low, high); });
    case UnaryKind::abs: return each([](T v) { return std::cmp_less(v, 0) ? minus<T>(0, v) : v; });
    case UnaryKind::square: return each([](T v) { return times(v, v); });
    case UnaryKind::negate: return each([](T v) { return minus<T>(0, v); });
    case UnaryKind::sign: return each([](T v) { return v > 0 ? 1 : v == 0 ? 0 : -1; });
    case UnaryKind::bit_not: return each([](T v) { return ~v; });
    default: return each([](T v) { return v; });
  }
}

bool takes_integers(UnaryKind kind) {
  using enum UnaryKind;
  return kind == abs || kind == square || kind == negate || kind == sign || kind == bit_not;
}

}  // namespace

void check_function(const Activation& function, const Encoding& encoding) {
  const auto [kind, alpha, beta] = function;
  const bool is_plain_integer = numbers_of(encoding) == Numbers::integers;
  if (kind == UnaryKind::bit_not) {
    check(is_plain_integer || encoding.dtype == DType::boolean,
          "bit_not needs plain integers or bools, not {}", encoding);
    return;
  }
  check(encoding.dtype != DType::boolean || kind == UnaryKind::identity, "{} needs numbers, not {}",
        name_of(kind), encoding);
  if (kind == UnaryKind::clamp) {
    check(alpha <= beta, "clamp needs alpha <= beta, and has {} and {}", alpha, beta);
    check(!is_plain_integer || std::ceil(alpha) <= beta, "no {} lies between {} and {}", encoding,
          alpha, beta);
  } else if (kind != UnaryKind::identity) {
    check(!is_plain_integer || takes_integers(kind), "{} needs float or quantized values, not {}",
          name_of(kind), encoding);
    check(std::isfinite(alpha) && std::isfinite(beta),
          "{} needs a finite alpha and beta, and has {} and {}", name_of(kind), alpha, beta);
  }
}

double apply_real(const Activation& function, double x) {
  const double alpha = function.alpha;
  const double beta = function.beta;
  switch (function.kind) {
    case UnaryKind::identity:
    case UnaryKind::bit_not: break;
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
    case UnaryKind::hard_sigmoid: return std::clamp(alpha * x + beta, 0.0, 1.0);
    case UnaryKind::gelu_tanh: return gelu_tanh(x);
    case UnaryKind::negate: return -x;
    case UnaryKind::sign: return x > 0 ? 1 : x < 0 ? -1 : x;
    case UnaryKind::reciprocal: return 1 / x;
    case UnaryKind::rsqrt: return 1 / std::sqrt(x);
    case UnaryKind::floor: return std::floor(x);
    case UnaryKind::ceil: return std::ceil(x);
    case UnaryKind::round: return std::rint(x);
    case UnaryKind::exp: return math::exp(x);
    case UnaryKind::expm1: return math::expm1(x);
    case UnaryKind::log: return math::log(x);
    case UnaryKind::log1p: return math::log1p(x);
    case UnaryKind::erf: return math::erf(x);
    case UnaryKind::sin: return math::sin(x);
    case UnaryKind::cos: return math::cos(x);
    case UnaryKind::tan: return math::tan(x);
    case UnaryKind::asin: return math::asin(x);
    case UnaryKind::acos: return math::acos(x);
    case UnaryKind::atan: return math::atan(x);
    case UnaryKind::sinh: return math::sinh(x);
    case UnaryKind::cosh: return math::cosh(x);
    case UnaryKind::asinh: return math::asinh(x);
    case UnaryKind::acosh: return math::acosh(x);
    case UnaryKind::atanh: return math::atanh(x);
  }
  return x;
}

void apply_to_integers(const Activation& function, DType dtype, const void* x, void* y,
                       std::int64_t count) {
  visit_dtype(dtype, [&]<class T>(T) {
    const auto* from = static_cast<const T*>(x);
    if constexpr (std::is_same_v<T, bool>) {
      const bool flips = function.kind == UnaryKind::bit_not;
      std::transform(from, from + count, static_cast<T*>(y), [&](T v) { return v != flips; });
    } else if constexpr (std::is_integral_v<T>) {
      map_integers(function, from, static_cast<T*>(y), count);
    }
  });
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
    apply_to_integers(function, x.dtype(), x.data(), y.mutable_data(), x.elements());
  }
}

void activate(const Activation& function, const Tensor& result) {
  if (function.kind != UnaryKind::identity) apply_function(function, result, result);
}

}  // namespace junco::ops
