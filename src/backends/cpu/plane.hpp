#pragma once

#include <algorithm>
#include <cstdint>

#include "core/arithmetic.hpp"
#include "ops/window.hpp"

namespace junco::backends::cpu {

/// A window that slides over lines (y) of pixels (x).
struct Plane {
  ops::WindowAxis y;
  ops::WindowAxis x;
};

/// For a window of one or two axes. A single axis runs along the line.
inline Plane plane_of(const ops::Window& window) {
  return {window.size() == 2 ? window.front() : ops::WindowAxis{}, window.back()};
}

/// How many inputs, padding included, lie from the first to the last tap of `outputs` outputs.
inline std::int64_t reach_of(const ops::WindowAxis& axis, std::int64_t outputs) {
  return (outputs - 1) * axis.stride + (axis.size - 1) * axis.dilation + 1;
}

inline bool reads_padding(const ops::WindowAxis& axis) {
  return axis.pad_before > 0 || reach_of(axis, axis.output) > axis.input;
}

/// Whether the padded input, and a stride or a dilation beyond it, is in proportion to the tensors.
/// Then no offset overflows, and a padded copy is affordable. Operators accept far wider windows.
inline bool is_moderate(const Plane& plane) {
  constexpr double most_growth = 16;
  constexpr double spare_pixels = 1 << 14;  // for wide dilations over small images
  const auto area = [](std::int64_t height, std::int64_t width) {
    return static_cast<double>(height) * static_cast<double>(width);
  };
  const auto span = [](const ops::WindowAxis& axis) {
    return std::max(
        {axis.pad_before + axis.input, reach_of(axis, axis.output), axis.stride, axis.dilation});
  };
  const auto& [y, x] = plane;
  const double held = area(y.input, x.input) + area(y.output, x.output) + area(y.size, x.size);
  return area(span(y), span(x)) <= most_growth * held + spare_pixels;
}

/// The taps of one output that are not padding.
struct Taps {
  std::int64_t first;  ///< among the window's taps
  std::int64_t count;
  std::int64_t input;  ///< the index that the first reads
};

inline Taps taps_of(const ops::WindowAxis& axis, std::int64_t output) {
  const std::int64_t start = output * axis.stride - axis.pad_before;
  const auto taps_below = [&](std::int64_t index) {
    return std::min(ceil_div(std::max<std::int64_t>(index - start, 0), axis.dilation), axis.size);
  };
  const std::int64_t first = taps_below(0);
  return {first, taps_below(axis.input) - first, start + first * axis.dilation};
}

}  // namespace junco::backends::cpu
