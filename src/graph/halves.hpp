#pragma once

#include "graph/ir.hpp"

// Between nodes, the type of a float16 or bfloat16 value, a "half", is nominal: it keeps float32's
// range and precision until something rounds it. passes/widen_halves.cpp spells that out.

namespace junco::ir {

constexpr bool is_half(DType dtype) { return dtype == DType::f16 || dtype == DType::bf16; }

/// Gives a value a half type without rounding it, as a Cast would. A reader's formula ends in one
/// to have the type that the file declares. `widen_halves` leaves none of them.
Op nominal_cast(DType to);
bool is_nominal_cast(const Op& op);

/// Whether each element of the result is a copy of an operand's, so that nothing is ever rounded.
bool copies_elements(const Op& op);

}  // namespace junco::ir
