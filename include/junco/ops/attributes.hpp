#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

#include "junco/type.hpp"

/// Lists a struct's fields once, for printing, saving and bindings. Fields, like the values of the
/// enums that they use, are only ever appended.
#define JUNCO_FIELDS(...)                                       \
  static constexpr std::string_view field_names = #__VA_ARGS__; \
  auto fields() { return std::tie(__VA_ARGS__); }               \
  auto fields() const { return std::tie(__VA_ARGS__); }

// Conventions of all operators. docs/numerics.md gives their exact arithmetic.
// - A negative axis counts from the last.
// - Operands in [brackets] are optional.
// - A field named `output` sets the result's encoding, which is otherwise the first operand's.

namespace junco {

using Ints = std::vector<std::int64_t>;

/// A function of one number `x`, with up to two parameters, alpha and beta.
enum class UnaryKind {
  identity,
  clamp,       ///< min(max(x, alpha), beta); NaN stays NaN
  leaky_relu,  ///< x < 0 ? alpha * x : x
  sigmoid,     ///< 1 / (1 + exp(-x))
  tanh,
  hard_swish,   ///< x * clamp(x + 3, 0, 6) / 6
  scaled_tanh,  ///< alpha * tanh(beta * x)
  softplus,     ///< log(1 + exp(x))
  elu,          ///< x < 0 ? alpha * (exp(x) - 1) : x
  swish,        ///< x * sigmoid(alpha * x)
  gelu,         ///< x * (1 + erf(x / sqrt(2))) / 2
  linear,       ///< alpha * x + beta
  abs,
  square,
  sqrt,
  hard_sigmoid,  ///< clamp(alpha * x + beta, 0, 1)
  gelu_tanh,     ///< x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))) / 2
  negate,
  sign,  ///< -1, 0 or 1; NaN stays NaN
  reciprocal,
  rsqrt,
  floor,
  ceil,
  round,  ///< half to even
  exp,
  expm1,
  log,
  log1p,
  erf,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  asinh,
  acosh,
  atanh,
  bit_not,  ///< of a plain integer or a bool
};

/// A function applied to an operator's result, exactly as a following Unary would apply it.
struct Activation {
  UnaryKind kind = UnaryKind::identity;
  float alpha = 0;
  float beta = 0;
  JUNCO_FIELDS(kind, alpha, beta)

  static constexpr Activation clamp(float low, float high) { return {UnaryKind::clamp, low, high}; }
  static constexpr Activation relu() { return clamp(0, std::numeric_limits<float>::infinity()); }
  static constexpr Activation relu6() { return clamp(0, 6); }

  bool operator==(const Activation&) const = default;
};

/// How a sliding window's input is padded.
enum class Padding {
  given,       ///< by `pads_before` and `pads_after`
  same,        ///< so that output = ceil(input / stride), any odd element going after
  same_lower,  ///< likewise, any odd element going before
};

/// What lies beyond the ends of an axis that holds `a b c`.
enum class Border {
  constant,
  edge,       ///< a a | a b c | c c
  reflect,    ///< c b | a b c | b a
  symmetric,  ///< b a | a b c | c b
  wrap,       ///< b c | a b c | a b
};

enum class PoolKind { max, average };

}  // namespace junco
