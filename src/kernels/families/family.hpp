#pragma once

#include "kernels/simd/vec.hpp"
#include "kernels/table.hpp"

namespace junco::kernels::JUNCO_ISA {

/// `variant` is a name, or an `Args::Descriptor`.
template <class Args, class NameOrDescriptor>
void add_kernel(Registry& registry, NameOrDescriptor variant, DType dtype,
                void (*kernel)(const Args&), int tile_rows = 1) {
  add_entry(
      registry,
      {Args::family, dtype, Isa::JUNCO_ISA, lanes, tile_rows, reinterpret_cast<void (*)()>(kernel)},
      variant);
}

/// Adds every family that this instruction set is compiled for.
void add_families(Registry& registry);

}  // namespace junco::kernels::JUNCO_ISA
