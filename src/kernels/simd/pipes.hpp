#pragma once

#include "kernels/simd/isa.hpp"

namespace junco::kernels {

/// Whether this processor can widen a GEMM's weights beside its multiplications, at no cost to
/// them. AMD's have vector pipes to spare; on Intel's and Arm's it takes a multiplication's turn.
inline bool widens_for_free([[maybe_unused]] Isa isa) {
#if defined(__x86_64__)
  return isa != Isa::portable && __builtin_cpu_is("amd");
#else
  return false;
#endif
}

}  // namespace junco::kernels
