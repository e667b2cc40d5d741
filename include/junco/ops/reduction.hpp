#pragma once

#include "junco/ops/attributes.hpp"

namespace junco {

enum class ReduceKind { sum, mean, min, max };

/// (x, [axes]). Reduces over `axes`, which the operand replaces. An axis may be listed twice; with
/// none listed, nothing is reduced.
struct Reduce {
  static constexpr std::string_view name = "reduce";
  ReduceKind kind = ReduceKind::sum;
  Ints axes = {};
  bool keep_axes = false;
  std::optional<Encoding> output = {};
  JUNCO_FIELDS(kind, axes, keep_axes, output)
};

/// (x) -> int64 [count, rank]. The indices of the elements that are not zero, in row-major order.
struct NonZero {
  static constexpr std::string_view name = "non_zero";
  JUNCO_FIELDS()
};

}  // namespace junco
