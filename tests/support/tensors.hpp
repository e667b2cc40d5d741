#pragma once

#include <ostream>
#include <random>
#include <string>

#include <gmock/gmock.h>

#include "junco/junco.hpp"

namespace junco {

inline void PrintTo(const Shape& shape, std::ostream* out) { *out << to_string(shape); }
inline void PrintTo(const TensorType& type, std::ostream* out) { *out << to_string(type); }

}  // namespace junco

namespace junco::test {

using Random = std::mt19937;

/// Uniform in `[low, high]`.
std::int64_t pick(Random& random, std::int64_t low, std::int64_t high);

template <class T>
T pick(Random& random, std::initializer_list<T> choices) {
  return choices.begin()[pick(random, 0, std::ssize(choices) - 1)];
}

/// Floats are uniform in [-1, 1], and integers over their type's whole range.
Tensor random_tensor(Random& random, const TensorType& type);

/// Float32, of random values that the type `fitted` holds exactly.
Tensor random_floats_in(Random& random, DType fitted, const Shape& shape);

/// A stored element as a number.
double element(const Tensor& tensor, std::int64_t index);

/// Equal types and elements. Floats may differ by `tolerance * max(1, abs(expected))`, and NaN
/// equals NaN; everything else must be exact.
testing::AssertionResult same(const Tensor& actual, const Tensor& expected, double tolerance = 0);

/// Matches a callable that throws `E` with `text` in its message.
template <class E>
auto throws(const std::string& text) {
  return testing::ThrowsMessage<E>(testing::HasSubstr(text));
}

}  // namespace junco::test
