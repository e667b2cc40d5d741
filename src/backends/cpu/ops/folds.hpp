#pragma once

#include <vector>

#include "backends/cpu/lowering.hpp"

// Reduce and Accumulate one element at a time, for the types that have no kernels. They keep the
// reference's order and its wide totals, and so give its bits.

namespace junco::backends::cpu {

void lower_scalar_reduce(ReduceKind kind, const std::vector<bool>& is_reduced, Lowering& lowering);

void lower_scalar_accumulate(const Accumulate& op, int axis, Lowering& lowering);

}  // namespace junco::backends::cpu
