#pragma once

#include "junco/ops/attributes.hpp"

// Operators that read a tensor between its elements.

namespace junco {

enum class Interpolation { nearest, linear, cubic };

/// Where output index `i` of `out` lies among `in` input indices. `scale` is `out / in`, unless
/// scales are given.
enum class Coordinates {
  half_pixel,            ///< (i + 0.5) / scale - 0.5
  asymmetric,            ///< i / scale
  align_corners,         ///< i * (in - 1) / (out - 1), and 0 when out is 1
  half_pixel_or_zero,    ///< as half_pixel, but 0 when out is 1
  half_pixel_symmetric,  ///< as half_pixel, but centred when `in * scale` is not whole
  pixel_centre,          ///< (i + 0.5) / scale
  crop,                  ///< as align_corners, across the region
};

/// Which index Interpolation::nearest takes for a position between two.
enum class Nearest { half_up, half_down, floor, ceil };

/// How `sizes` are met.
enum class Fit {
  stretch,  ///< each exactly
  inside,   ///< with the one scale that exceeds none of them
  outside,  ///< with the one scale that falls short of none of them
};

/// (x, [sizes], [scales], [region]). Gives each of `axes` a new extent: its size, for which the
/// operand replaces the field, or else `floor(in * scale)`. `region` holds each axis's start and
/// then each one's end, as fractions, for Coordinates::crop. Positions outside the input take its
/// edge, or with `crop` the value `fill`.
struct Resize {
  static constexpr std::string_view name = "resize";
  Ints axes = {};
  Ints sizes = {};
  Interpolation interpolation = Interpolation::linear;
  Coordinates coordinates = Coordinates::half_pixel;
  Nearest nearest = Nearest::half_up;
  Fit fit = Fit::stretch;
  /// Widens the filter when shrinking, so that every input element counts.
  bool antialias = false;
  /// Leaves taps outside the input out, and scales the other weights up to a sum of 1.
  bool exclude_outside = false;
  float cubic_coefficient = -0.75F;
  float fill = 0;
  JUNCO_FIELDS(axes, sizes, interpolation, coordinates, nearest, fit, antialias, exclude_outside,
               cubic_coefficient, fill)
};

/// (x [N, spatial..., C], grid [N, places..., D]) -> [N, places..., C]. Reads x at each of the
/// grid's points, whose D coordinates run from the innermost spatial axis and from -1 to 1.
struct GridSample {
  static constexpr std::string_view name = "grid_sample";
  Interpolation interpolation = Interpolation::linear;
  /// One of `constant`, which is zero, `edge` and `reflect`.
  Border border = Border::constant;
  /// Whether -1 and 1 are the centres of the outermost pixels, and not their outer edges.
  bool align_corners = false;
  JUNCO_FIELDS(interpolation, border, align_corners)
};

/// (x [N, H, W, C], boxes [R, 4], images [R]) -> [R, sizes..., C]. Cuts each box (x1, y1, x2, y2)
/// of the image that it names into cells, and pools bilinear samples in each.
struct RoiAlign {
  static constexpr std::string_view name = "roi_align";
  PoolKind kind = PoolKind::average;
  Ints sizes = {};
  float box_scale = 1;
  /// The samples along each side of a cell; 0 means the cell's size, rounded up.
  std::int64_t samples = 0;
  /// Shifts the boxes by -0.5. Without it, each is at least one pixel wide and high.
  bool half_pixel = true;
  JUNCO_FIELDS(kind, sizes, box_scale, samples, half_pixel)
};

}  // namespace junco
