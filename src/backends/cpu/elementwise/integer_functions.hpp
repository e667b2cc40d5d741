#pragma once

#include "backends/cpu/elementwise/binary_function.hpp"

// The cheapest way to a result of plain integers that is still exact.

namespace junco::backends::cpu {

Pipeline integer_pipeline(const Binary& binary, const Lowering& lowering);
Pipeline integer_pipeline(const Multiply& multiply, const Lowering& lowering);

}  // namespace junco::backends::cpu
