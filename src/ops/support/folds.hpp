#pragma once

#include <limits>

#include "ops/support/elements.hpp"
#include "ops/support/quantized.hpp"

// The steps of each ReduceKind, on wide numbers.

namespace junco::ops {

/// The reduction of no elements.
template <class T>
T start_of(ReduceKind kind, DType dtype) {
  if (kind == ReduceKind::sum || kind == ReduceKind::mean) return 0;
  if (kind == ReduceKind::product) return 1;
  using Limits = std::numeric_limits<T>;
  const bool is_max = kind == ReduceKind::max;
  if constexpr (Limits::has_infinity) {
    return is_max ? -Limits::infinity() : Limits::infinity();
  } else if constexpr (Limits::is_signed) {
    return is_max ? range_of(dtype).min : range_of(dtype).max;
  } else {
    return is_max ? Limits::min() : Limits::max();
  }
}

template <class T>
T fold(ReduceKind kind, T total, T value) {
  if (kind == ReduceKind::product) return times(total, value);
  if (kind == ReduceKind::min) return lesser(total, value);
  return kind == ReduceKind::max ? greater(total, value) : plus(total, value);
}

/// `start_of` for a quantized tensor's steps from its zero point.
inline std::int64_t start_of_steps(ReduceKind kind, const Encoding& encoding) {
  const bool is_extreme = kind == ReduceKind::min || kind == ReduceKind::max;
  return start_of<std::int64_t>(kind, encoding.dtype) -
         (is_extreme ? encoding.quantization.zero_point() : 0);
}

/// The real values of a tensor with one scale, which is what a product multiplies.
inline std::vector<double> load_dequantized(const Tensor& tensor) {
  const Quantizer from(tensor.type().encoding());
  std::vector<double> values = load<double>(tensor);
  for (double& value : values) value = from.dequantize(static_cast<std::int64_t>(value));
  return values;
}

}  // namespace junco::ops
