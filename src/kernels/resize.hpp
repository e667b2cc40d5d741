#pragma once

#include "kernels/formats.hpp"

// The two passes of linear interpolation. Both compute `low + (high - low) * fraction` with no
// fused multiply-add, on stored values where those are bytes.

namespace junco::kernels {

struct PixelPair {
  std::ptrdiff_t low;  ///< in bytes from the start of the line
  std::ptrdiff_t high;
  float fraction;
};

/// Interpolates along one line. Variant "linear" writes floats; "nearest" (u8) copies the `low`
/// pixels, which are `channels` bytes of any type.
struct StretchArgs {
  static constexpr const char* family = "stretch";
  const std::byte* input;
  const PixelPair* pairs;  ///< for each output pixel
  std::int64_t pixels;
  std::int64_t channels;
  std::byte* output;
  InputFormat format;
};

/// Interpolates between two stretched lines.
struct BlendArgs {
  static constexpr const char* family = "blend";
  const float* low;
  const float* high;
  float fraction;
  std::int64_t count;
  std::byte* output;
  OutputFormat format;
};

}  // namespace junco::kernels
