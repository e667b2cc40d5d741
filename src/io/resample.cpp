#include "io/resample.hpp"

#include <algorithm>
#include <cmath>

#include "ops/resize.hpp"

namespace junco::io {
namespace {

// Scales an axis of `from` pixels by `zoom`, and centres it on one of `to` pixels. Padding has no
// weights. The others are the Resize operator's. Running that operator would take a copy of the
// whole image in floats, and could not crop to a window that starts between two pixels.
std::vector<ops::Filter> axis_filters(std::int64_t from, std::int64_t to, double zoom) {
  const Resize bilinear{
      .coordinates = Coordinates::half_pixel_symmetric, .antialias = true, .exclude_outside = true};
  const double zoomed = static_cast<double>(from) * zoom;
  const std::int64_t filled = std::clamp<std::int64_t>(std::llround(zoomed), 1, to);
  const bool is_cropped = zoom > static_cast<double>(to) / static_cast<double>(from);
  std::vector<ops::Filter> filters = ops::filters_of(
      bilinear, {.axis = 0, .input = from, .output = filled, .scale = is_cropped ? zoom : 0});
  filters.insert(filters.begin(), (to - filled) / 2, {});
  filters.resize(to);
  return filters;
}

// Adds to `out` the weighted sum of the runs of `size` values that `filter` names.
template <class T>
void blend(const ops::Filter& filter, const T* in, std::int64_t size, float* out) {
  for (const ops::Weight& tap : filter) {
    const T* run = in + tap.index * size;
    const auto weight = static_cast<float>(tap.weight);
    for (std::int64_t i = 0; i < size; ++i) out[i] += weight * static_cast<float>(run[i]);
  }
}

}  // namespace

std::vector<float> resample(const Image& image, std::int64_t height, std::int64_t width,
                            ResizeMode mode) {
  double zoom_y = static_cast<double>(height) / static_cast<double>(image.height());
  double zoom_x = static_cast<double>(width) / static_cast<double>(image.width());
  if (mode == ResizeMode::crop) zoom_y = zoom_x = std::max(zoom_y, zoom_x);
  if (mode == ResizeMode::pad) zoom_y = zoom_x = std::min(zoom_y, zoom_x);
  const std::vector<ops::Filter> columns = axis_filters(image.width(), width, zoom_x);

  const std::int64_t channels = image.channels();
  std::vector<float> result(height * width * channels);
  std::vector<float> row(image.width() * channels);
  float* out = result.data();
  for (const ops::Filter& rows : axis_filters(image.height(), height, zoom_y)) {
    std::ranges::fill(row, 0.0F);
    if (image.pixels.dtype() == DType::u16) {
      blend(rows, image.pixels.values<std::uint16_t>().data(), std::ssize(row), row.data());
      for (float& value : row) value /= 257;  // 65535 / 255
    } else {
      blend(rows, image.pixels.values<std::uint8_t>().data(), std::ssize(row), row.data());
    }
    for (const ops::Filter& filter : columns) {
      blend(filter, row.data(), channels, out);
      out += channels;
    }
  }
  return result;
}

}  // namespace junco::io
