#pragma once

#include "junco/ops/attributes.hpp"

namespace junco {

enum class ReduceKind { sum, mean, min, max, product };

/// (x, [axes]). Reduces over `axes`, which the operand replaces. An axis may be listed twice; with
/// none listed, nothing is reduced. Bools take min and max.
struct Reduce {
  static constexpr std::string_view name = "reduce";
  ReduceKind kind = ReduceKind::sum;
  Ints axes = {};
  bool keep_axes = false;
  std::optional<Encoding> output = {};
  JUNCO_FIELDS(kind, axes, keep_axes, output)
};

/// (x, [axis]). Each element's running sum, product, min or max along `axis`, which the operand
/// replaces.
struct Accumulate {
  static constexpr std::string_view name = "accumulate";
  ReduceKind kind = ReduceKind::sum;
  std::int64_t axis = 0;
  bool exclusive = false;  ///< leaves the element itself out
  bool reverse = false;
  std::optional<Encoding> output = {};
  JUNCO_FIELDS(kind, axis, exclusive, reverse, output)
};

/// (x, [axis]). The index of the greatest element along `axis`, which the operand replaces. NaN
/// beats every number, the two zeros are equal, and quantized elements compare as they are stored.
struct ArgMax {
  static constexpr std::string_view name = "arg_max";
  std::int64_t axis = -1;
  bool keep_axis = false;
  /// Among equal elements, or among NaNs, takes the last and not the first.
  bool last = false;
  DType index_type = DType::i64;  ///< int32, uint32 or int64
  JUNCO_FIELDS(axis, keep_axis, last, index_type)
};

/// (x, [axis]). As ArgMax, for the least element. NaN still beats every number.
struct ArgMin {
  static constexpr std::string_view name = "arg_min";
  std::int64_t axis = -1;
  bool keep_axis = false;
  bool last = false;
  DType index_type = DType::i64;
  JUNCO_FIELDS(axis, keep_axis, last, index_type)
};

/// (x) -> int64 [count, rank]. The indices of the elements that are not zero, in row-major order.
struct NonZero {
  static constexpr std::string_view name = "non_zero";
  JUNCO_FIELDS()
};

}  // namespace junco
