#pragma once

#include <cstdint>
#include <string_view>

#include "junco/tensor.hpp"

namespace junco::io {

struct Image {
  /// uint8 or uint16 [height, width, channels]: grey, grey and alpha, RGB, or RGB and alpha.
  Tensor pixels;
  /// Such as "PNG".
  std::string_view format;
  /// EXIF's number, 1 to 8, for how the pixels must be turned to be upright. 1 means not at all.
  int orientation = 1;

  std::int64_t height() const { return pixels.shape()[0]; }
  std::int64_t width() const { return pixels.shape()[1]; }
  std::int64_t channels() const { return pixels.shape()[2]; }
  bool has_alpha() const { return channels() % 2 == 0; }
};

/// By BT.601.
inline float grey_of(float red, float green, float blue) {
  return 0.299F * red + 0.587F * green + 0.114F * blue;
}

/// The image with its orientation applied.
Image upright(const Image& image);

}  // namespace junco::io
