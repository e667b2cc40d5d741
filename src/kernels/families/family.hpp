#pragma once

#include "kernels/simd/vec.hpp"
#include "kernels/table.hpp"

namespace junco::kernels::JUNCO_ISA {

template <class Args>
void add_kernel(Registry& registry, const char* variant, DType dtype, void (*kernel)(const Args&),
                int tile_rows = 1) {
  add_entry(registry, {Args::family, variant, dtype, Isa::JUNCO_ISA, lanes, tile_rows,
                       reinterpret_cast<void (*)()>(kernel)});
}

/// Adds every family that this instruction set is compiled for.
void add_families(Registry& registry);

}  // namespace junco::kernels::JUNCO_ISA
