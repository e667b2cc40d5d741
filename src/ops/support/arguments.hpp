#pragma once

#include <optional>
#include <string>
#include <vector>

#include "junco/op.hpp"
#include "ops/operand.hpp"

// Reading an operator's axes and lists. Each throws BadInput for a value that makes no sense.

namespace junco::ops {

/// An axis in `[0, rank)`, from one that may count from the end.
int resolve_axis(std::int64_t axis, int rank);

/// Each axis resolved, in the order given. None may be listed twice.
std::vector<int> resolve_distinct_axes(const Ints& axes, int rank);

/// Operand `index` as a flat list if it is given, else `field`. Empty while its values are unknown.
std::optional<Ints> list_argument(const Ints& field, Operands in, std::size_t index);

/// The length of that list, which may be known when its values are not; else `Shape::unknown`.
std::int64_t list_length(const Ints& field, Operands in, std::size_t index);

/// Such as "[1,-1]".
std::string list_text(const Ints& list);

/// For each axis of the first operand, whether it is reduced. The rank and the axes are known.
std::vector<bool> reduced_axes(const Reduce& reduce, Operands in);

/// The order, with no axis negative. The rank and the order are known.
std::vector<int> transposed_axes(const Transpose& transpose, Operands in);

}  // namespace junco::ops
