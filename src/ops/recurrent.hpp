#pragma once

#include <cstddef>
#include <cstdint>

#include "core/check.hpp"
#include "junco/op.hpp"

// What Recurrent's reference, its backends and the readers share.

namespace junco::ops::recurrent {

enum Place : std::size_t {
  x,
  input_weights,
  hidden_weights,
  input_bias,
  hidden_bias,
  lengths,
  hidden,
  cell,
  peepholes,
  projection,
  projection_bias,
  norm_scales,
  operand_count,
};

/// Added to the variance of a gate's sums.
constexpr double norm_epsilon = 1e-8;

constexpr std::int64_t gates_of(Cell kind) {
  if (kind == Cell::lstm) return 4;
  return kind == Cell::gru ? 3 : 1;
}

/// Where 0 is no bound. NaN stays NaN.
template <class T>
T bounded(T value, T bound) {
  if (bound == 0) return value;
  return value < -bound ? -bound : value > bound ? bound : value;
}

inline void check_length(std::int64_t length, std::int64_t steps) {
  check(length >= 0 && length <= steps, "a sequence has length {}, but there are {} steps", length,
        steps);
}

}  // namespace junco::ops::recurrent
