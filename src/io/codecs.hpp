#pragma once

#include <csetjmp>
#include <cstdint>

#include "io/bytes.hpp"
#include "io/image.hpp"
#include "io/limits.hpp"

// The image decoders, and what they share. They throw BadInput or Unsupported.

namespace junco::io {

bool is_png(Bytes file);
Image read_png(Bytes file, const Limits& limits);

bool is_jpeg(Bytes file);
Image read_jpeg(Bytes file, const Limits& limits);

bool is_bmp(Bytes file);
Image read_bmp(Bytes file, const Limits& limits);

/// Refuses an image that is empty, or past the limit.
void check_image_size(std::int64_t height, std::int64_t width, const Limits& limits);

/// Room for `Image::pixels`, not initialized.
Tensor allocate_pixels(DType dtype, std::int64_t height, std::int64_t width, std::int64_t channels);

/// What starts an EXIF block in a JPEG file.
constexpr std::string_view exif_prefix("Exif\0\0", 6);

/// The orientation in an EXIF block without its prefix; 1 if there is no valid one.
int exif_orientation(Bytes exif);

/// Runs `body`, and says whether a C library left it by jumping to `target`. A jump runs no
/// destructors, so `body` must own nothing.
template <class Body>
bool jumps_out(std::jmp_buf& target, const Body& body) {
  if (setjmp(target) != 0) return true;
  body();
  return false;
}

}  // namespace junco::io
