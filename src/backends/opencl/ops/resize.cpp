#include "ops/resize.hpp"

#include "backends/opencl/ops/remap.hpp"

namespace junco::backends::opencl {
namespace {

using Axes = std::vector<ops::ResizedAxis>;

void pick_nearest(const Resize& resize, const Axes& axes, Lowering& lowering) {
  std::array<Ints, Shape::max_rank> places;
  for (const ops::ResizedAxis& axis : axes) {
    for (const ops::Sample& sample : ops::samples_of(resize, axis)) {
      const bool is_filled = resize.coordinates == Coordinates::crop &&
                             ops::is_outside(resize, axis, std::ssize(places[axis.axis]));
      places[axis.axis].push_back(is_filled ? -1 : sample.low);
    }
  }
  const Operand fill = upload_number(lowering, lowering.site().output(), resize.fill);
  remap(lowering, lowering.input(0), fill, [&](int axis, std::int64_t output) {
    return places[axis].empty() ? output : places[axis][output];
  });
}

/// As the kernel `resample` reads them.
struct TapLists {
  std::vector<std::int32_t> starts = {0};
  std::vector<std::int32_t> places;
  std::vector<float> weights;

  void add(const ops::Filter& filter) {
    for (const auto& [index, weight] : filter) {
      places.push_back(to_int(index));
      weights.push_back(static_cast<float>(weight));
    }
    starts.push_back(to_int(places.size()));
  }
};

void interpolate(const Resize& resize, const ops::ResizedAxis& axis, const Operand& y,
                 const Operand& x, Lowering& lowering) {
  const bool has_filters = ops::uses_filters(resize);
  TapLists taps;
  if (has_filters) {
    for (const ops::Filter& filter : ops::filters_of(resize, axis)) taps.add(filter);
  } else {
    for (const auto& [low, high, fraction] : ops::samples_of(resize, axis))
      taps.add({{low, 0}, {high, fraction}});
  }
  const std::int64_t inner = ops::strides_of(y.type.shape)[axis.axis];
  const params::Resample parameters{
      to_int(y.type.shape.elements() / inner * ceil_div(inner, run_length)),
      to_int(axis.input),
      to_int(axis.output),
      to_int(inner),
      type_of(x),
      type_of(y),
      has_filters};
  lowering.launch({"movement", "resample"},
                  {y, x, lowering.upload(taps.starts), lowering.upload(taps.places),
                   lowering.upload(taps.weights)},
                  parameters, parameters.items);
}

}  // namespace

template <>
bool supports(const Resize& resize, const Site& site, const Traits&) {
  const TensorType& x = site.input(0);
  if (resize.interpolation == Interpolation::nearest) return true;
  return resize.coordinates != Coordinates::crop &&
         (x.dtype == DType::f32 || size_of(x.dtype) <= 2);
}

/// An axis at a time, from the innermost, with float32 in between: the reference's own order.
template <>
void lower(const Resize& resize, Lowering& lowering) {
  const Axes axes = ops::changed_axes(resize, lowering.site().operands());
  if (resize.interpolation == Interpolation::nearest || axes.empty())
    return pick_nearest(resize, axes, lowering);
  Operand x = lowering.input(0);
  for (std::size_t i = axes.size(); i-- > 0;) {
    Shape shape = x.type.shape;
    shape[axes[i].axis] = axes[i].output;
    const Operand y = i == 0 ? lowering.output() : lowering.scratch({DType::f32, shape});
    interpolate(resize, axes[i], y, x, lowering);
    x = y;
  }
}

}  // namespace junco::backends::opencl
