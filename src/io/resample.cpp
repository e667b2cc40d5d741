#include "io/resample.hpp"

#include <algorithm>
#include <cmath>

namespace junco::io {
namespace {

// The run of source pixels that make one result pixel along an axis. Padding has no weights.
struct Taps {
  std::int64_t first = 0;
  std::vector<float> weights;
};

// A triangle about `centre`, where pixel i covers [i, i + 1).
Taps taps_around(double centre, double radius, std::int64_t extent) {
  Taps taps{std::max<std::int64_t>(std::llround(centre - radius), 0), {}};
  const std::int64_t end = std::min<std::int64_t>(std::llround(centre + radius), extent);
  float total = 0;
  for (std::int64_t i = taps.first; i < end; ++i) {
    const double distance = std::abs(static_cast<double>(i) + 0.5 - centre);
    total += taps.weights.emplace_back(static_cast<float>(std::max(1 - distance / radius, 0.0)));
  }
  for (float& weight : taps.weights) weight /= total;
  return taps;
}

// Scales an axis of `from` pixels by `zoom`, and centres it on one of `to` pixels.
std::vector<Taps> axis_taps(std::int64_t from, std::int64_t to, double zoom) {
  const auto source = static_cast<double>(from);
  const std::int64_t filled = std::clamp<std::int64_t>(std::llround(source * zoom), 1, to);
  const double window = std::min(source, static_cast<double>(to) / zoom);
  const double step = window / static_cast<double>(filled);
  std::vector<Taps> taps(to);
  for (std::int64_t i = 0; i < filled; ++i) {
    const double centre = (source - window) / 2 + (static_cast<double>(i) + 0.5) * step;
    taps[(to - filled) / 2 + i] = taps_around(centre, std::max(step, 1.0), from);
  }
  return taps;
}

// Adds to `out` the weighted sum of the runs of `size` values that `taps` names.
template <class T>
void blend(const Taps& taps, const T* in, std::int64_t size, float* out) {
  in += taps.first * size;
  for (const float weight : taps.weights) {
    for (std::int64_t i = 0; i < size; ++i) out[i] += weight * static_cast<float>(*in++);
  }
}

}  // namespace

std::vector<float> resample(const Image& image, std::int64_t height, std::int64_t width,
                            ResizeMode mode) {
  double zoom_y = static_cast<double>(height) / static_cast<double>(image.height());
  double zoom_x = static_cast<double>(width) / static_cast<double>(image.width());
  if (mode == ResizeMode::crop) zoom_y = zoom_x = std::max(zoom_y, zoom_x);
  if (mode == ResizeMode::pad) zoom_y = zoom_x = std::min(zoom_y, zoom_x);
  const std::vector<Taps> columns = axis_taps(image.width(), width, zoom_x);

  const std::int64_t channels = image.channels();
  std::vector<float> result(height * width * channels);
  std::vector<float> row(image.width() * channels);
  float* out = result.data();
  for (const Taps& rows : axis_taps(image.height(), height, zoom_y)) {
    std::ranges::fill(row, 0.0F);
    if (image.pixels.dtype() == DType::u16) {
      blend(rows, image.pixels.values<std::uint16_t>().data(), std::ssize(row), row.data());
      for (float& value : row) value /= 257;  // 65535 / 255
    } else {
      blend(rows, image.pixels.values<std::uint8_t>().data(), std::ssize(row), row.data());
    }
    for (const Taps& taps : columns) {
      blend(taps, row.data(), channels, out);
      out += channels;
    }
  }
  return result;
}

}  // namespace junco::io
