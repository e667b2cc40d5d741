#include "io/pixel_range.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "io/convert.hpp"

namespace junco::io {
namespace {

/// Whether calibration on such pixels gives these limits, with or without a zero point.
bool explains(const PixelRange& range, double low, double high) {
  double least = 0;
  double most = 0;
  for (std::size_t c = 0; c < range.mean.size(); ++c) {
    least = std::min<double>(least, -range.mean[c] / range.deviation[c]);
    most = std::max<double>(most, (255 - range.mean[c]) / range.deviation[c]);
  }
  const auto is_near = [&](double a, double b) { return std::abs(a - b) <= 0.02 * (most - least); };
  return is_near(high, most) && (is_near(low, least) || is_near(low, -most));
}

std::string range_names() {
  std::array<std::string_view, pixel_ranges.size()> names;
  std::ranges::transform(pixel_ranges, names.begin(), &PixelRange::name);
  return fmt::format("{}", fmt::join(names, "|"));
}

}  // namespace

UnknownRange::UnknownRange()
    : Error(fmt::format("the model does not say which range of pixels it expects, and a wrong one "
                        "gives wrong results; add --range {}, or --mean and --std",
                        range_names())) {}

const PixelRange* range_shown_by(const Encoding& input, std::int64_t channels) {
  const auto [low, high] = real_range(input);
  const PixelRange* found = nullptr;
  for (const PixelRange& range : pixel_ranges) {
    if ((range.differs_by_channel() && channels != 3) || !explains(range, low, high)) continue;
    if (found != nullptr) return nullptr;
    found = &range;
  }
  return found;
}

}  // namespace junco::io
