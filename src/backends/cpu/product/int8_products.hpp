#pragma once

#include "backends/cpu/product/convolution.hpp"

// The kernels add a quantized product's bias to int32 sums. This keeps those from wrapping.

namespace junco::backends::cpu {

/// Whether the kernels take a Conv's or a MatMul's quantized operands and result as they are: all
/// are bytes, and int32 sums give the right result for any input.
bool is_int8_product(const Site& site);

/// Puts a quantized convolution's bias into the units of its sums and, for an int8 product, into
/// the range that they have room for.
void settle_bias(Convolution& convolution, bool is_int8, Lowering& lowering);

}  // namespace junco::backends::cpu
