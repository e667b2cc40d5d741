#pragma once

#include "junco/ops/attributes.hpp"

// Operators that move elements of any type without changing them. Where an integer operand has the
// name of a field, it replaces that field, so the value may be computed or arrive at run time.

namespace junco {

/// (x, [shape]). One extent may be -1, for whatever keeps the number of elements.
struct Reshape {
  static constexpr std::string_view name = "reshape";
  Ints shape = {};
  JUNCO_FIELDS(shape)
};

/// (x, [axes]). Removes `axes`, each of extent 1; with none listed, every axis of extent 1.
struct Squeeze {
  static constexpr std::string_view name = "squeeze";
  Ints axes = {};
  JUNCO_FIELDS(axes)
};

/// (x, [axes]). Inserts an extent of 1 at each of `axes`, which count in the result.
struct Unsqueeze {
  static constexpr std::string_view name = "unsqueeze";
  Ints axes = {};
  JUNCO_FIELDS(axes)
};

/// (x, [order]). Axis i of the result is axis `order[i]` of x; an empty order reverses the axes.
struct Transpose {
  static constexpr std::string_view name = "transpose";
  Ints order = {};
  JUNCO_FIELDS(order)
};

/// (x...). Joins one or more tensors of the same encoding along `axis`. One that is empty along it
/// may have any other extents.
struct Concat {
  static constexpr std::string_view name = "concat";
  std::int64_t axis = 0;
  JUNCO_FIELDS(axis)
};

/// (x, [pads], [value]). `pads` holds a pair (before, after) for each axis, none negative. `value`
/// is one element in the encoding of x, and is real zero when absent. It serves the constant
/// border.
struct Pad {
  static constexpr std::string_view name = "pad";
  Ints pads = {};
  Border border = Border::constant;
  JUNCO_FIELDS(pads, border)
};

/// (x, [shape]). Repeats x to the shape that NumPy's broadcasting makes of its own and `shape`.
struct Broadcast {
  static constexpr std::string_view name = "broadcast";
  Ints shape = {};
  JUNCO_FIELDS(shape)
};

/// (x) -> [rank]. The extents of x, as int32 or int64.
struct ShapeOf {
  static constexpr std::string_view name = "shape_of";
  DType index_type = DType::i64;
  JUNCO_FIELDS(index_type)
};

}  // namespace junco
