#include "ops/support/window.hpp"

#include <algorithm>
#include <string_view>

#include "core/arithmetic.hpp"
#include "core/budget.hpp"
#include "core/check.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/shapes.hpp"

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

void resolve_given(WindowAxis& axis, bool rounds_up) {
  const std::int64_t reach = reach_of(axis);
  const std::int64_t padded = add_extents(axis.input, checked_add(axis.pad_before, axis.pad_after));
  if (!is_known(reach) || !is_known(padded)) return;
  const std::int64_t slack = rounds_up ? axis.stride - 1 : 0;
  check(reach - slack <= padded, "the window spans {}, and the padded input only {}", reach,
        padded);
  axis.output = (checked_add(padded, slack) - reach) / axis.stride + 1;
  if (rounds_up && (axis.output - 1) * axis.stride >= axis.pad_before + axis.input) --axis.output;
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

/// The fields, with the extents left unknown.
template <class T>
Window unresolved(const T& op, const Ints& sizes) {
  const int axes = static_cast<int>(sizes.size());
  const Ints strides = entries_of("strides", op.strides, axes, 1);
  const Ints dilations = entries_of("dilations", op.dilations, axes, 1);
  const Ints before = entries_of("pads_before", op.pads_before, axes, 0);
  const Ints after = entries_of("pads_after", op.pads_after, axes, 0);
  Window window(axes);
  for (int i = 0; i < axes; ++i) {
    window[i] = {Shape::unknown, Shape::unknown, sizes[i], strides[i],
                 dilations[i],   before[i],      after[i]};
  }
  return window;
}

Window resolve(Window window, const Shape& input, Padding padding, bool rounds_up) {
  for (int i = 0; i < std::ssize(window); ++i) {
    window[i].input = input[i + 1];
    if (padding == Padding::given) {
      resolve_given(window[i], rounds_up);
    } else {
      resolve_same(window[i], padding);
    }
  }
  return window;
}

/// Finds `axis.input` from `axis.output`, unless it is set, and then the pads that go with it.
void resolve_transposed(WindowAxis& axis, Padding padding, std::int64_t extra, bool has_size) {
  const bool is_given = padding == Padding::given;
  check(is_given || (axis.pad_before == 0 && axis.pad_after == 0),
        "pads cannot be given with `same` padding");
  const std::int64_t reach = reach_of(axis);
  if (!is_known(axis.output)) return;
  if (!is_given && !has_size) axis.input = checked_multiply(axis.output, axis.stride);
  if (!is_known(reach)) return;
  const std::int64_t span =
      checked_add(checked_multiply(axis.output - 1, axis.stride), checked_add(reach, extra));
  if (is_given && !has_size) {
    const std::int64_t pads = checked_add(axis.pad_before, axis.pad_after);
    check(pads <= span, "the pads add up to {}, and the result spans only {}", pads, span);
    axis.input = span - pads;
  }
  if (!is_known(axis.input)) return;
  static_cast<void>(checked_add(axis.input, axis.pad_before));  // throws if it overflows
  if (is_given) return;
  const std::int64_t total = span > axis.input ? span - axis.input : 0;
  axis.pad_before = padding == Padding::same ? total / 2 : total - total / 2;
  axis.pad_after = total - axis.pad_before;
}

Ints kernel_of(const Shape& input, const Shape& weights) {
  const int axes = spatial_axes_of(input);
  check(weights.rank() == input.rank(), "weights {} and input {} differ in rank", weights, input);
  Ints sizes(weights.begin() + 1, weights.begin() + 1 + axes);
  check(std::ranges::count(sizes, 0) == 0, "weights {} have an empty kernel", weights);
  return sizes;
}

}  // namespace

Window window_of(const Conv& conv, const Shape& input, const Shape& weights) {
  return resolve(unresolved(conv, kernel_of(input, weights)), input, conv.padding, false);
}

Window window_of(const ConvTranspose& conv, const Shape& input, const Shape& weights,
                 const Ints& sizes) {
  Window window = unresolved(conv, kernel_of(input, weights));
  const int axes = static_cast<int>(window.size());
  const Ints extra = entries_of("extra", conv.extra, axes, 0);
  const Ints wanted = entries_of("sizes", sizes, axes, Shape::unknown);
  for (int i = 0; i < axes; ++i) {
    window[i].input = wanted[i];
    window[i].output = input[i + 1];
    resolve_transposed(window[i], conv.padding, extra[i], !sizes.empty());
  }
  return window;
}

Window window_of(const Pool& pool, const Shape& input) {
  const int axes = spatial_axes_of(input);
  check(!pool.window.empty(), "window has 0 entries, input has {} spatial axes", axes);
  Window window = resolve(unresolved(pool, entries_of("window", pool.window, axes, 1)), input,
                          pool.padding, pool.round_up);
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
    spend(std::ssize(refined) + 1);
    taps = std::move(refined);
  }
  return taps;
}

std::int64_t area_of(const Window& window) {
  std::int64_t area = 1;
  for (const WindowAxis& axis : window) area = checked_multiply(area, axis.size);
  return area;
}

std::int64_t padded_taps_of(const WindowAxis& axis, std::int64_t output) {
  const std::int64_t left = axis.pad_before + axis.input + axis.pad_after - output * axis.stride;
  return std::min(ceil_div(std::max<std::int64_t>(left, 0), axis.dilation), axis.size);
}

void check_groups(std::int64_t groups, std::int64_t input, std::int64_t per_group,
                  std::int64_t output) {
  if (is_known(per_group)) {
    const std::int64_t expected = checked_multiply(per_group, groups);
    check(may_match(expected, input), "weights expect {} input channels, input has {}", expected,
          input);
  }
  check(!is_known(input) || input % groups == 0, "{} input channels do not divide into {} groups",
        input, groups);
  check(!is_known(output) || output % groups == 0,
        "{} output channels do not divide into {} groups", output, groups);
}

Shape windowed_shape(std::int64_t batch, const Window& window, std::int64_t channels) {
  Shape shape = {batch};
  for (const WindowAxis& axis : window) shape.push_back(axis.output);
  shape.push_back(channels);
  return shape;
}

}  // namespace junco::ops
