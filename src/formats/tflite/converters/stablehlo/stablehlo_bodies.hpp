#pragma once

#include "formats/tflite/scope.hpp"

// The StableHLO operators that apply a subgraph to pairs of elements. That body is never run: it
// must be one operator that has a counterpart in Junco, and any other throws Unsupported.

namespace junco::formats::tflite::stablehlo {

Items reduce(const Operation& op, const Items& operands, Scope& scope);
Items reduce_window_by_body(const Operation& op, const Items& operands, Scope& scope);
Items scatter(const Operation& op, const Items& operands, Scope& scope);
Items sort(const Operation& op, const Items& operands, Scope& scope);

}  // namespace junco::formats::tflite::stablehlo
