#pragma once

#include "backends/cpu/lowering.hpp"

namespace junco::backends::cpu {

/// Lowers a Pad whose border repeats elements of its input.
void lower_borders(const Ints& pads, Border border, Lowering& lowering);

}  // namespace junco::backends::cpu
