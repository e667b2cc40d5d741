#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "junco/op.hpp"

// The names of each enum's values, in order, for bindings and messages. The lists are only ever
// appended to. A value without a name is not valid.

namespace junco {

constexpr auto names_of(UnaryKind) {
  return std::array{
      "identity", "clamp",        "leaky_relu", "sigmoid", "tanh",   "hard_swish", "scaled_tanh",
      "softplus", "elu",          "swish",      "gelu",    "linear", "abs",        "square",
      "sqrt",     "hard_sigmoid", "gelu_tanh",  "negate",  "sign",   "reciprocal", "rsqrt",
      "floor",    "ceil",         "round",      "exp",     "expm1",  "log",        "log1p",
      "erf",      "sin",          "cos",        "tan",     "asin",   "acos",       "atan",
      "sinh",     "cosh",         "asinh",      "acosh",   "atanh",  "bit_not"};
}
constexpr auto names_of(Padding) { return std::array{"given", "same", "same_lower"}; }
constexpr auto names_of(Border) {
  return std::array{"constant", "edge", "reflect", "symmetric", "wrap"};
}
constexpr auto names_of(PoolKind) { return std::array{"max", "average"}; }
constexpr auto names_of(Overflow) { return std::array{"wrap", "saturate"}; }
constexpr auto names_of(Rounding) { return std::array{"toward_zero", "half_up", "half_even"}; }
constexpr auto names_of(BinaryKind) {
  return std::array{"add",
                    "subtract",
                    "minimum",
                    "maximum",
                    "prelu",
                    "divide",
                    "squared_difference",
                    "power",
                    "floor_divide",
                    "modulo",
                    "remainder",
                    "atan2",
                    "bit_and",
                    "bit_or",
                    "bit_xor",
                    "shift_left",
                    "shift_right"};
}
constexpr auto names_of(Comparison) {
  return std::array{"equal", "not_equal", "less", "less_equal", "greater", "greater_equal"};
}
constexpr auto names_of(Combine) {
  return std::array{"update", "add", "subtract", "multiply", "max", "min"};
}
constexpr auto names_of(OutOfRange) { return std::array{"refuse", "skip", "wrap"}; }
constexpr auto names_of(ReduceKind) { return std::array{"sum", "mean", "min", "max", "product"}; }
constexpr auto names_of(Interpolation) { return std::array{"nearest", "linear", "cubic"}; }
constexpr auto names_of(Coordinates) {
  return std::array{"half_pixel",           "asymmetric",   "align_corners", "half_pixel_or_zero",
                    "half_pixel_symmetric", "pixel_centre", "crop"};
}
constexpr auto names_of(Nearest) { return std::array{"half_up", "half_down", "floor", "ceil"}; }
constexpr auto names_of(Fit) { return std::array{"stretch", "inside", "outside"}; }
constexpr auto names_of(Cell) { return std::array{"rnn", "gru", "lstm"}; }
constexpr auto names_of(Distribution) { return std::array{"uniform", "normal"}; }

/// Empty for a value that is not valid.
template <class Enum>
constexpr std::string_view name_of(Enum value) {
  constexpr auto names = names_of(Enum{});
  const auto index = static_cast<std::size_t>(value);
  return index < names.size() ? names[index] : "";
}

}  // namespace junco
