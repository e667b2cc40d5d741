#pragma once

#include <cstddef>
#include <cstdint>

// Loops that compute nothing of use, as fast as the processor allows.

namespace junco::kernels {

/// Variant "multiply": multiply-adds with every operand in a register. For f32, and for u8 with the
/// instruction set's fastest exact dot product.
struct PeakProductsArgs {
  static constexpr const char* family = "peak";
  std::int64_t turns;
  std::int64_t* products;  ///< receives how many were made
};

/// Variants "read", and "copy" from the first half to the second, for u8.
struct PeakMemoryArgs {
  static constexpr const char* family = "peak";
  std::byte* memory;
  std::ptrdiff_t bytes;  ///< a multiple of 1024
  std::int64_t turns;
};

}  // namespace junco::kernels
