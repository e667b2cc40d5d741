#pragma once

#include <functional>

#include "backends/opencl/ops/primitives.hpp"

namespace junco::backends::opencl {

/// Along an axis, the place in the input that an output copies, or -1 for the fill.
using PlaceOf = std::function<std::int64_t(int axis, std::int64_t output)>;

/// Writes the node's output, which has the rank of `x`.
void remap(Lowering& lowering, const Operand& x, const Operand& fill, const PlaceOf& place_of);

}  // namespace junco::backends::opencl
