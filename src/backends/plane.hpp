#pragma once

#include <algorithm>
#include <cstdint>

#include "core/arithmetic.hpp"
#include "ops/support/window.hpp"

namespace junco::backends {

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

/// Whether the axis only stands in for one that the window lacks.
inline bool is_single(const ops::WindowAxis& axis) {
  return axis.input == 1 && axis.size == 1 && axis.output == 1 && axis.pad_before == 0;
}

inline bool reads_padding(const ops::WindowAxis& axis) {
  return axis.pad_before > 0 || reach_of(axis, axis.output) > axis.input;
}

/// The inputs along an axis, with the padding that is read.
inline std::int64_t padded_extent(const ops::WindowAxis& axis) {
  return std::max(axis.pad_before + axis.input, reach_of(axis, axis.output));
}

/// Whether the window is in proportion to its tensors. Then no offset overflows, and a padded copy
/// of the input is affordable. Operators accept far wider windows.
inline bool is_moderate(const Plane& plane) {
  constexpr double most_growth = 16;
  constexpr std::int64_t spare_pixels = 1 << 14;  // for wide dilations over small images
  const auto area = [](std::int64_t height, std::int64_t width) {
    return static_cast<double>(height) * static_cast<double>(width);
  };
  // The padded extent does not bound a stride or a dilation that is never taken.
  const auto has_short_steps = [](const ops::WindowAxis& axis) {
    return std::max(axis.stride, axis.dilation) - spare_pixels <= axis.input;
  };
  const auto& [y, x] = plane;
  const double held = area(y.input, x.input) + area(y.output, x.output) + area(y.size, x.size);
  return has_short_steps(y) && has_short_steps(x) &&
         area(padded_extent(y), padded_extent(x)) <= most_growth * held + spare_pixels;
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

}  // namespace junco::backends
