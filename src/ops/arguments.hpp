#pragma once

#include <optional>
#include <vector>

#include "junco/op.hpp"
#include "ops/operand.hpp"

// Reading an operator's axes and lists. Each throws BadInput for a value that makes no sense.

namespace junco::ops {

/// An axis in `[0, rank)`, from one that may count from the end.
int resolve_axis(std::int64_t axis, int rank);

/// Operand `index` as a flat list if it is given, else `field`. Empty while its values are unknown.
std::optional<Ints> list_argument(const Ints& field, Operands in, std::size_t index);

/// For each axis of the first operand, whether it is reduced. The rank and the axes are known.
std::vector<bool> reduced_axes(const Reduce& reduce, Operands in);

/// The order, with no axis negative. The rank and the order are known.
std::vector<int> transposed_axes(const Transpose& transpose, Operands in);

}  // namespace junco::ops
