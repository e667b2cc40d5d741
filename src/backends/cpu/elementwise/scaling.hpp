#pragma once

#include "backends/cpu/elementwise/chain.hpp"

// Quantize and Dequantize whose scale and zero point are operands.

namespace junco::backends::cpu {

inline bool has_scale_operand(const Site& site) { return site.id(1) != ir::no_value; }

bool supports_scaling(const Site& site);
ArrayId append_scaling(const ArrayIds& operands, const Lowering& lowering, Chain& chain);

}  // namespace junco::backends::cpu
