#pragma once

#include <cstddef>
#include <cstdint>

namespace junco::kernels {

/// Copies `count` chunks of bytes, each at its own stride. Variant "chunks", dtype u8.
struct CopyArgs {
  static constexpr const char* family = "copy";
  const std::byte* input;
  std::ptrdiff_t input_stride;
  std::byte* output;
  std::ptrdiff_t output_stride;
  std::int64_t count;
  std::ptrdiff_t chunk_bytes;
};

}  // namespace junco::kernels
