#pragma once

#include <cstddef>
#include <cstdint>

namespace junco::kernels {

/// Replaces each byte by its entry in a table. Variant "bytes", dtype u8. The output may be the
/// input.
struct LookUpArgs {
  static constexpr const char* family = "look_up";
  const std::byte* input;
  std::byte* output;
  std::int64_t count;
  const std::uint8_t* table;  ///< 256 entries
};

}  // namespace junco::kernels
