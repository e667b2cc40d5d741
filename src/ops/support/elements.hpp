#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "core/dtype.hpp"
#include "junco/op.hpp"
#include "junco/tensor.hpp"
#include "ops/support/temporaries.hpp"

// A reference loads its operands as wide numbers, computes with those, and stores the result, so
// that one body serves every dtype. `T` is float, double, int64 or uint64.

namespace junco::ops {

/// The stored elements, converted as Cast would.
template <class T>
std::vector<T> load(const Tensor& tensor);

/// Writes every element, converted as Cast would: floats round once, and integers wrap.
template <class T>
void store(const std::vector<T>& values, const Tensor& tensor);

/// The stored integers, each less its zero point.
Ints load_steps(const Tensor& tensor);

/// Stores `element(i)` at each row-major index `i`.
template <class Element>
void generate(const Tensor& tensor, const Element& element) {
  using Wide = std::invoke_result_t<Element, std::int64_t>;
  Temporaries::count(tensor.elements() * sizeof(Wide));
  std::vector<Wide> values(tensor.elements());
  for (std::int64_t i = 0; i < tensor.elements(); ++i) values[i] = element(i);
  store(values, tensor);
}

/// Copies the bytes of a tensor to another of the same size.
void copy_bytes(const Tensor& from, const Tensor& to);

/// Calls `body(T{})` with a wide type that holds every value of `dtype` exactly.
template <class Body>
void visit_wide(DType dtype, const Body& body) {
  if (is_float(dtype)) return body(double{});
  if (dtype == DType::u64) return body(std::uint64_t{});
  return body(std::int64_t{});
}

// Arithmetic on wide numbers, in which integers wrap and NaN spreads.

template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;

template <class T>
T plus(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) + static_cast<Wrapping<T>>(b));
}

template <class T>
T minus(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) - static_cast<Wrapping<T>>(b));
}

template <class T>
T times(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) * static_cast<Wrapping<T>>(b));
}

template <class T>
T lesser(T a, T b) {
  return b < a || std::isnan(b) ? b : a;
}

template <class T>
T greater(T a, T b) {
  return b > a || std::isnan(b) ? b : a;
}

}  // namespace junco::ops
