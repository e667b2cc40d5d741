#pragma once

#include "backends/cpu/lowering.hpp"
#include "kernels/recurrent.hpp"

namespace junco::backends::cpu {

/// Whether the cell is one of those in kernels/recurrent.hpp.
bool has_plain_gates(const Recurrent& op, const Site& site);

/// Adds the recurrence as one kernel, if its gates are plain and a GEMM for each time step would be
/// slower. `products` is the input's part of each sum.
bool lower_sequences(const Recurrent& op, ir::ValueId products, Lowering& lowering);

}  // namespace junco::backends::cpu
