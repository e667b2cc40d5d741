#pragma once

#include "backends/cpu/elementwise/binary_function.hpp"

// The cheapest way to a result of plain integers that is still exact.

namespace junco::backends::cpu {

BinaryFunction integer_binary(const Binary& binary, const Lowering& lowering);
BinaryFunction integer_binary(const Multiply& multiply, const Lowering& lowering);

}  // namespace junco::backends::cpu
