#include "io/image.hpp"

#include <cstring>
#include <memory>
#include <string>

#include <libexif/exif-data.h>

#include "core/tensor.hpp"
#include "io/codecs.hpp"

namespace junco::io {

void check_image_size(std::int64_t height, std::int64_t width, const Limits& limits) {
  check(height > 0 && width > 0, "expected an image with pixels, found {}x{}", width, height);
  check<Unsupported>(
      width <= limits.max_pixels / height,
      "an image of {}x{} is above the limit of {} pixels; raise it with --max-pixels", width,
      height, limits.max_pixels);
}

Tensor allocate_pixels(DType dtype, std::int64_t height, std::int64_t width,
                       std::int64_t channels) {
  return uninitialized_tensor({dtype, {height, width, channels}});
}

int exif_orientation(Bytes exif) {
  const std::string block = std::string(exif_prefix).append(as_text(exif));
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> data(
      exif_data_new_from_data(as_bytes(block).data(), static_cast<unsigned>(block.size())),
      &exif_data_unref);
  if (!data) throw std::bad_alloc();
  const ExifEntry* entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  const int orientation = exif_get_short(entry->data, exif_data_get_byte_order(data.get()));
  return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

Image upright(const Image& image) {
  const int orientation = image.orientation;
  if (orientation == 1) return image;
  // Each orientation mirrors the stored axes, and then may swap them.
  const bool mirrors_x = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool mirrors_y =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const bool swaps = orientation >= 5;

  const std::int64_t height = swaps ? image.width() : image.height();
  const std::int64_t width = swaps ? image.height() : image.width();
  Tensor pixels = allocate_pixels(image.pixels.dtype(), height, width, image.channels());
  const std::size_t pixel_size = image.channels() * size_of(pixels.dtype());
  const auto* in = static_cast<const std::byte*>(image.pixels.data());
  auto* out = static_cast<std::byte*>(pixels.mutable_data());
  for (std::int64_t row = 0; row < image.height(); ++row) {
    const std::int64_t y = mirrors_y ? image.height() - 1 - row : row;
    for (std::int64_t column = 0; column < image.width(); ++column, in += pixel_size) {
      const std::int64_t x = mirrors_x ? image.width() - 1 - column : column;
      std::memcpy(out + (swaps ? x * width + y : y * width + x) * pixel_size, in, pixel_size);
    }
  }
  return {pixels, image.format};
}

}  // namespace junco::io
