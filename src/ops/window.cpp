#include "ops/window.hpp"

#include <algorithm>
#include <string_view>

#include "core/arithmetic.hpp"
#include "core/check.hpp"
#include "ops/indexing.hpp"
#include "ops/shapes.hpp"

namespace junco::ops {
namespace {

int spatial_axes_of(const Shape& input) {
  check(input.rank() >= 3, "input must be [batch, spatial..., channels], not {}", input);
  check<Unsupported>(input.rank() <= 5, "input {} has {} spatial axes, and the limit is 3", input,
                     input.rank() - 2);
  return input.rank() - 2;
}

/// A list with an entry for each spatial axis. The least valid entry is also the default.
Ints entries_of(std::string_view name, const Ints& list, int axes, std::int64_t least) {
  if (list.empty()) return Ints(axes, least);
  check(std::ssize(list) == axes, "{} has {} entries, input has {} spatial axes", name, list.size(),
        axes);
  for (const std::int64_t entry : list) {
    check(entry >= least, "{} must be at least {}, not {}", name, least, entry);
  }
  return list;
}

/// How much input lies between the first tap and the last, inclusive.
std::int64_t reach_of(const WindowAxis& axis) {
  if (!is_known(axis.size)) return Shape::unknown;
  return checked_add(checked_multiply(axis.size - 1, axis.dilation), 1);
}

void resolve_given(WindowAxis& axis) {
  const std::int64_t reach = reach_of(axis);
  const std::int64_t padded = add_extents(axis.input, checked_add(axis.pad_before, axis.pad_after));
  if (!is_known(reach) || !is_known(padded)) return;
  check(reach <= padded, "the window spans {}, and the padded input only {}", reach, padded);
  axis.output = (padded - reach) / axis.stride + 1;
}

void resolve_same(WindowAxis& axis, Padding padding) {
  check(axis.pad_before == 0 && axis.pad_after == 0, "pads cannot be given with `same` padding");
  const std::int64_t reach = reach_of(axis);
  if (!is_known(axis.input)) return;
  axis.output = ceil_div(axis.input, axis.stride);
  if (!is_known(reach) || axis.output == 0) return;
  const std::int64_t needed = checked_add((axis.output - 1) * axis.stride, reach);
  const std::int64_t total = std::max<std::int64_t>(needed - axis.input, 0);
  axis.pad_before = padding == Padding::same ? total / 2 : total - total / 2;
  axis.pad_after = total - axis.pad_before;
}

template <class T>
Window resolve(const T& op, const Shape& input, const Ints& sizes) {
  const int axes = static_cast<int>(sizes.size());
  const Ints strides = entries_of("strides", op.strides, axes, 1);
  const Ints dilations = entries_of("dilations", op.dilations, axes, 1);
  const Ints before = entries_of("pads_before", op.pads_before, axes, 0);
  const Ints after = entries_of("pads_after", op.pads_after, axes, 0);
  Window window;
  for (int i = 0; i < axes; ++i) {
    WindowAxis axis{input[i + 1], Shape::unknown, sizes[i], strides[i],
                    dilations[i], before[i],      after[i]};
    if (op.padding == Padding::given) {
      resolve_given(axis);
    } else {
      resolve_same(axis, op.padding);
    }
    window.push_back(axis);
  }
  return window;
}

}  // namespace

Window window_of(const Conv& conv, const Shape& input, const Shape& weights) {
  const int axes = spatial_axes_of(input);
  check(weights.rank() == input.rank(), "weights {} and input {} differ in rank", weights, input);
  const Ints sizes(weights.begin() + 1, weights.begin() + 1 + axes);
  check(std::ranges::count(sizes, 0) == 0, "weights {} have an empty kernel", weights);
  return resolve(conv, input, sizes);
}

Window window_of(const Pool& pool, const Shape& input) {
  const int axes = spatial_axes_of(input);
  check(!pool.window.empty(), "window has 0 entries, input has {} spatial axes", axes);
  Window window = resolve(pool, input, entries_of("window", pool.window, axes, 1));
  static_cast<void>(area_of(window));  // throws if it overflows
  return window;
}

std::vector<Tap> taps_of(const Window& window, std::int64_t pixel) {
  Index position{};
  for (std::size_t i = window.size(); i-- > 0;) {
    position[i] = pixel % window[i].output;
    pixel /= window[i].output;
  }
  std::vector<Tap> taps = {{.pixel = pixel, .kernel = 0}};
  for (std::size_t i = 0; i < window.size(); ++i) {
    const WindowAxis& axis = window[i];
    const std::int64_t start = position[i] * axis.stride - axis.pad_before;
    const std::int64_t first = start < 0 ? ceil_div(-start, axis.dilation) : 0;
    const std::int64_t end = start < axis.input ? ceil_div(axis.input - start, axis.dilation) : 0;
    std::vector<Tap> refined;
    for (const Tap& outer : taps) {
      for (std::int64_t k = first; k < std::min(end, axis.size); ++k) {
        refined.push_back(
            {outer.pixel * axis.input + (start + k * axis.dilation), outer.kernel * axis.size + k});
      }
    }
    taps = std::move(refined);
  }
  return taps;
}

std::int64_t area_of(const Window& window) {
  std::int64_t area = 1;
  for (const WindowAxis& axis : window) area = checked_multiply(area, axis.size);
  return area;
}

Shape windowed_shape(std::int64_t batch, const Window& window, std::int64_t channels) {
  Shape shape = {batch};
  for (const WindowAxis& axis : window) shape.push_back(axis.output);
  shape.push_back(channels);
  return shape;
}

}  // namespace junco::ops
