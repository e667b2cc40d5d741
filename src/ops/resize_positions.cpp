#include <algorithm>
#include <cmath>

#include "core/budget.hpp"
#include "ops/resize.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops {
namespace {

// Keeps a position's numerator, about 2 * input * output, inside an int64.
constexpr std::int64_t max_extent = std::int64_t{1} << 30;

double real(std::int64_t number) { return static_cast<double>(number); }

/// Operand `index`, which holds `count` floats. Empty while its values are unknown.
std::vector<double> reals_of(std::string_view role, Operands in, std::size_t index,
                             std::int64_t count) {
  check_numbers(role, in[index].type->encoding(), {Numbers::floats});
  const std::int64_t found = in[index].type->shape.elements();
  check(may_match(found, count), "{} has {} entries, and must have {}", role, found, count);
  if (in[index].value == nullptr) return {};
  std::vector<double> values = load<double>(*in[index].value);
  for (const double value : values)
    check(std::isfinite(static_cast<float>(value)), "{} holds {}", role, value);
  return values;
}

/// `wanted` is the input's extent times the scale, and `output` that made whole.
void set_scale(ResizedAxis& axis, double scale, double wanted, double output) {
  check<Unsupported>(output <= max_extent,
                     "axis {} has an extent of {}, and the limit for resizing is {}", axis.axis,
                     output, max_extent);
  axis.output = static_cast<std::int64_t>(output);
  axis.scale = wanted == output ? 0 : scale;
}

void apply_scales(std::vector<ResizedAxis>& axes, const std::vector<double>& scales) {
  for (std::size_t i = 0; i < scales.size(); ++i) {
    check(scales[i] > 0, "scales must be positive, not {}", scales[i]);
    if (!is_known(axes[i].input)) continue;
    // Rounded to float32, so that 10 x 0.7 is 7 although the scale that is stored falls short.
    double wanted = real(axes[i].input) * scales[i];
    if (wanted < (1 << 24)) wanted = static_cast<float>(wanted);
    set_scale(axes[i], scales[i], wanted, std::floor(wanted));
  }
}

void apply_sizes(std::vector<ResizedAxis>& axes, const Ints& sizes, Fit fit) {
  for (std::size_t i = 0; i < axes.size(); ++i) {
    check(sizes[i] >= 0, "sizes must be at least 0, not {}", sizes[i]);
    check(sizes[i] == 0 || axes[i].input != 0, "axis {} is empty, and cannot be resized to {}",
          axes[i].axis, sizes[i]);
    if (fit == Fit::stretch) axes[i].output = sizes[i];
  }
  if (fit == Fit::stretch || axes.empty()) return;
  if (std::ranges::count(axes, Shape::unknown, &ResizedAxis::input) > 0) return;
  const auto ratio = [&](std::size_t i) {
    return real(sizes[i]) / real(std::max<std::int64_t>(axes[i].input, 1));
  };
  std::size_t chosen = 0;
  for (std::size_t i = 1; i < axes.size(); ++i) {
    if (fit == Fit::inside ? ratio(i) < ratio(chosen) : ratio(i) > ratio(chosen)) chosen = i;
  }
  const double scale = ratio(chosen);
  const double divisor = real(std::max<std::int64_t>(axes[chosen].input, 1));
  for (ResizedAxis& axis : axes) {
    const double wanted = real(axis.input) * real(sizes[chosen]) / divisor;
    set_scale(axis, scale, wanted, std::floor(wanted + 0.5));
  }
}

/// A place in the input, which may lie outside it.
struct Position {
  std::int64_t index = 0;
  double fraction = 0;  ///< past that index
};

Position divide(std::int64_t numerator, std::int64_t denominator) {
  const std::int64_t index = numerator / denominator - (numerator % denominator < 0 ? 1 : 0);
  return {index, real(numerator - index * denominator) / real(denominator)};
}

Position split(const Resize& resize, double place) {
  place = std::clamp(place, -2.0 * max_extent, 2.0 * max_extent);
  // This restores the ties that an inexact scale has just missed.
  if (resize.interpolation == Interpolation::nearest && std::abs(place) < (1 << 20)) {
    place = static_cast<float>(place);
  }
  return {static_cast<std::int64_t>(std::floor(place)), place - std::floor(place)};
}

double cropped_place(const ResizedAxis& axis, std::int64_t i) {
  const double last = real(axis.input - 1);
  if (axis.output == 1) return (axis.start + axis.end) * last / 2;
  const std::int64_t steps = axis.output - 1;
  return (axis.start * real(steps - i) + axis.end * real(i)) * last / real(steps);
}

Position position_of(const Resize& resize, const ResizedAxis& axis, std::int64_t i) {
  const std::int64_t in = axis.input;
  const std::int64_t out = axis.output;
  const bool is_exact = axis.scale == 0;
  double shift = -0.5;
  switch (resize.coordinates) {
    case Coordinates::align_corners: return out == 1 ? Position{} : divide(i * (in - 1), out - 1);
    case Coordinates::crop: return split(resize, cropped_place(axis, i));
    case Coordinates::asymmetric:
      return is_exact ? divide(i * in, out) : split(resize, real(i) / axis.scale);
    case Coordinates::pixel_centre:
      if (is_exact) return divide((2 * i + 1) * in, 2 * out);
      shift = 0;
      break;
    case Coordinates::half_pixel_or_zero:
      if (out == 1) return {};
      break;
    case Coordinates::half_pixel_symmetric:
      if (!is_exact) shift += (real(in) - real(out) / axis.scale) / 2;
      break;
    case Coordinates::half_pixel: break;
  }
  if (is_exact) return divide((2 * i + 1) * in - out, 2 * out);
  return split(resize, (real(i) + 0.5) / axis.scale + shift);
}

/// Whether a position that lies `fraction` past an index takes the next one.
bool rounds_up(Nearest nearest, double fraction) {
  switch (nearest) {
    case Nearest::half_up: return fraction >= 0.5;
    case Nearest::half_down: return fraction > 0.5;
    case Nearest::ceil: return fraction > 0;
    case Nearest::floor: break;
  }
  return false;
}

Sample sample_at(const Resize& resize, Position position, std::int64_t input) {
  if (position.index < 0) position = {};
  if (position.index >= input - 1) position = {input - 1, 0};
  const auto [low, fraction] = position;
  if (resize.interpolation == Interpolation::nearest) {
    const std::int64_t index = rounds_up(resize.nearest, fraction) ? low + 1 : low;
    return {index, index, 0};
  }
  return {low, std::min(low + 1, input - 1), static_cast<float>(fraction)};
}

Filter filter_at(const Resize& resize, const ResizedAxis& axis, Position position) {
  const bool is_cubic = resize.interpolation == Interpolation::cubic;
  const double scale = axis.scale == 0 ? real(axis.output) / real(axis.input) : axis.scale;
  const double squeeze = resize.antialias ? std::min(scale, 1.0) : 1;
  const auto radius = static_cast<std::int64_t>(std::ceil((is_cubic ? 2 : 1) / squeeze));
  Filter filter;
  double total = 0;
  for (std::int64_t k = 1 - radius; k <= radius; ++k) {
    spend(1);
    const double distance = std::abs(real(k) - position.fraction) * squeeze;
    const double weight =
        is_cubic ? cubic_weight(distance, resize.cubic_coefficient) : std::max(1 - distance, 0.0);
    const std::int64_t index = std::clamp<std::int64_t>(position.index + k, 0, axis.input - 1);
    if (weight == 0 || (resize.exclude_outside && index != position.index + k)) continue;
    if (filter.empty() || filter.back().index != index) filter.push_back({index, 0});
    filter.back().weight += weight;
    total += weight;
  }
  for (Weight& tap : filter) tap.weight /= total == 0 ? 1 : total;
  return filter;
}

}  // namespace

std::vector<ResizedAxis> listed_axes(const Resize& resize, Operands in) {
  const Shape& shape = in[0].type->shape;
  std::vector<ResizedAxis> axes;
  for (const int axis : resolve_distinct_axes(resize.axes, shape.rank())) {
    axes.push_back({axis, shape[axis], Shape::unknown});
  }
  if (has(in, 2)) {
    apply_scales(axes, reals_of("scales", in, 2, std::ssize(axes)));
  } else if (const std::optional<Ints> sizes = list_argument(resize.sizes, in, 1)) {
    apply_sizes(axes, *sizes, resize.fit);
  }
  if (has(in, 3)) {
    const std::vector<double> region = reals_of("region", in, 3, 2 * std::ssize(axes));
    for (std::size_t i = 0; i < region.size() / 2; ++i) {
      axes[i].start = region[i];
      axes[i].end = region[axes.size() + i];
    }
  }
  for (const ResizedAxis& axis : axes) {
    check<Unsupported>(std::max(axis.input, axis.output) <= max_extent,
                       "axis {} has an extent of {}, and the limit for resizing is {}", axis.axis,
                       std::max(axis.input, axis.output), max_extent);
  }
  std::ranges::sort(axes, {}, &ResizedAxis::axis);
  return axes;
}

std::vector<ResizedAxis> changed_axes(const Resize& resize, Operands in) {
  std::vector<ResizedAxis> axes = listed_axes(resize, in);
  std::erase_if(axes, [](const ResizedAxis& axis) {
    return axis.input == axis.output && axis.scale == 0 && axis.start == 0 && axis.end == 1;
  });
  return axes;
}

std::vector<Sample> samples_of(const Resize& resize, const ResizedAxis& axis) {
  std::vector<Sample> samples(axis.output);
  for (std::int64_t i = 0; i < axis.output; ++i) {
    samples[i] = sample_at(resize, position_of(resize, axis, i), axis.input);
  }
  return samples;
}

bool uses_filters(const Resize& resize) {
  return resize.interpolation == Interpolation::cubic ||
         (resize.interpolation == Interpolation::linear && resize.antialias);
}

std::vector<Filter> filters_of(const Resize& resize, const ResizedAxis& axis) {
  std::vector<Filter> filters(axis.output);
  for (std::int64_t i = 0; i < axis.output; ++i) {
    filters[i] = filter_at(resize, axis, position_of(resize, axis, i));
  }
  return filters;
}

bool is_outside(const Resize& resize, const ResizedAxis& axis, std::int64_t output) {
  if (resize.coordinates != Coordinates::crop) return false;
  const double place = cropped_place(axis, output);
  return !(place >= 0 && place <= real(axis.input - 1));
}

double cubic_weight(double distance, double coefficient) {
  if (distance >= 2) return 0;
  if (distance >= 1) return coefficient * (((distance - 5) * distance + 8) * distance - 4);
  return ((coefficient + 2) * distance - (coefficient + 3)) * distance * distance + 1;
}

}  // namespace junco::ops
