#include "ops/grid_sample.hpp"

#include <algorithm>
#include <cmath>

#include "core/budget.hpp"
#include "ops/rules.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops {
namespace {

/// The element that stands at `index`, or -1 for a zero.
std::int64_t inside(const GridSample& sample, std::int64_t index, std::int64_t extent) {
  if (index >= 0 && index < extent) return index;
  if (sample.border == Border::constant) return -1;
  if (sample.border == Border::edge || extent == 1) return index < 0 ? 0 : extent - 1;
  // The mirror stands where the coordinate is -1 or 1.
  const std::int64_t period = sample.align_corners ? 2 * extent - 2 : 2 * extent;
  const std::int64_t place = (index % period + period) % period;
  return place < extent ? place : period - place - (sample.align_corners ? 0 : 1);
}

/// Adds `weight` times the sample at `taps[axis...]` to `sums`, which has the channels.
void add_sample(const double* x, const Strides& strides, std::span<const GridTaps> taps,
                std::size_t axis, double weight, std::span<double> sums) {
  if (axis == taps.size()) {
    spend(std::ssize(sums));
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += x[i] * weight;
    return;
  }
  for (const Weight& tap : taps[axis]) {
    add_sample(x + tap.index * strides[axis + 1], strides, taps, axis + 1, weight * tap.weight,
               sums);
  }
}

template <class T>
std::vector<double> sample_all(const GridSample& op, Tensors in, const Shape& result) {
  const Shape& shape = in[0].shape();
  const std::vector<double> x = load<double>(in[0]);
  const std::vector<T> grid = load<T>(in[1]);
  const Strides strides = strides_of(shape);
  const int axes = shape.rank() - 2;
  const std::int64_t channels = shape[axes + 1];
  const std::int64_t points = result.elements() / channels;
  std::vector<double> sums(result.elements());
  std::vector<GridTaps> taps(axes);
  for (std::int64_t point = 0; point < points; ++point) {
    for (int axis = 0; axis < axes; ++axis) {
      taps[axis] = taps_of(op, grid[(point + 1) * axes - 1 - axis], shape[axis + 1]);
    }
    add_sample(&x[point / (points / shape[0]) * strides[0]], strides, taps, 0, 1,
               std::span(sums).subspan(point * channels, channels));
  }
  return sums;
}

}  // namespace

template <class T>
GridTaps taps_of(const GridSample& sample, T coordinate, std::int64_t extent) {
  const auto length = static_cast<T>(extent);
  const T exact = sample.align_corners ? (coordinate + 1) / 2 * (length - 1)
                                       : ((coordinate + 1) * length - 1) / 2;
  constexpr double far = 0x1p60;  // NaN counts as far before the start
  const double position = exact > -far ? std::min<double>(exact, far) : -far;
  const bool is_nearest = sample.interpolation == Interpolation::nearest;
  const double whole = is_nearest ? std::rint(position) : std::floor(position);
  const double fraction = position - whole;

  GridTaps result;
  const auto add = [&](int step, double weight) {
    const std::int64_t index = inside(sample, static_cast<std::int64_t>(whole) + step, extent);
    if (index >= 0) result.taps[result.count++] = {index, weight};
  };
  if (is_nearest) {
    add(0, 1);
  } else if (sample.interpolation == Interpolation::linear) {
    add(0, 1 - fraction);
    add(1, fraction);
  } else {
    for (int step = -1; step <= 2; ++step)
      add(step, cubic_weight(std::abs(step - fraction), -0.75));
  }
  return result;
}

template GridTaps taps_of(const GridSample&, float, std::int64_t);
template GridTaps taps_of(const GridSample&, double, std::int64_t);

namespace rules {

template <>
Types infer(const GridSample& op, Operands in) {
  check_operands(in, {"input", "grid"});
  check_numbers("input", in[0].type->encoding(), {Numbers::floats});
  check_numbers("grid", in[1].type->encoding(), {Numbers::floats});
  check(op.border == Border::constant || op.border == Border::edge || op.border == Border::reflect,
        "the border must be constant, edge or reflect");
  const Shape& x = in[0].type->shape;
  Shape y = in[1].type->shape;
  check(!x.has_rank() || x.rank() >= 3, "input must be [batch, spatial..., channels], not {}", x);
  if (!y.has_rank()) return {{in[0].type->dtype, y}};
  check(y.rank() >= 2, "grid must be [batch, places..., coordinates], not {}", y);
  const int last = y.rank() - 1;
  if (x.has_rank()) {
    check(may_match(y[last], x.rank() - 2) && may_match(x[0], y[0]),
          "grid {} does not suit input {}", y, x);
    check(std::count(x.begin() + 1, x.end() - 1, 0) == 0, "input {} has no pixels", x);
    y[0] = merge(y[0], x[0]);
  }
  y[last] = x.has_rank() ? x[x.rank() - 1] : Shape::unknown;
  return {{in[0].type->dtype, y}};
}

template <>
void reference(const GridSample& op, Tensors in, Tensors out) {
  const Shape& y = out[0].shape();
  store(in[1].dtype() == DType::f64 ? sample_all<double>(op, in, y) : sample_all<float>(op, in, y),
        out[0]);
}

}  // namespace rules
}  // namespace junco::ops
