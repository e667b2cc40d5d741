#include <limits>

#include "compose/regions.hpp"
#include "core/check.hpp"
#include "core/dtype.hpp"
#include "core/type.hpp"
#include "formats/onnx/converters/windows/sampling.hpp"
#include "formats/onnx/converters/windows/window.hpp"
#include "formats/ranks.hpp"
#include "ops/support/arguments.hpp"

// Operators that work out the index of every tap of every window.

namespace junco::formats::onnx {
namespace {

Term product_of_entries(const Term& list) { return list.reduce(ReduceKind::product, {0}, true); }

Term at_least(const Term& x, const Term& least) { return x.with(BinaryKind::maximum, least); }

/// The windows of a node, as lists with an entry for each spatial axis.
struct Windows {
  int axes;
  Term kernel;
  Term strides;
  Term dilations;
  Term pads_before;
  Term extents;  ///< how many windows lie along each axis

  /// [windows, taps, axes]: where each tap lies in the image.
  Term taps(const Term& windows, const Term& taps) const {
    const Term corners = indices_within(extents, axes, windows) * strides - pads_before;
    return corners.unsqueeze({1}) + indices_within(kernel, axes, taps) * dilations;
  }
};

Windows windows_of(const Operation& op, int axes, const Term& image, const Term& kernel) {
  const Sliding sliding = sliding_of(op);
  const Term strides = spatial_list(op, "strides", sliding.strides, axes, 1);
  const Term dilations = spatial_list(op, "dilations", sliding.dilations, axes, 1);
  const Term before = spatial_list(op, "pads", sliding.pads_before, axes, 0);
  const Term after = spatial_list(op, "pads", sliding.pads_after, axes, 0);
  const Term room = image + before + after - ((kernel - 1) * dilations + 1);
  const Term extents = room.with(BinaryKind::floor_divide, strides) + 1;
  return {axes, kernel, strides, dilations, before, extents};
}

/// Cuts the pixels from `first` through `last` into `count` cells, which may overlap.
compose::Cells cells_between(const Term& first, const Term& last, std::int64_t count) {
  const Term size = at_least(last - first + 1, first.like(1)) / count;
  const Term steps = count_to(Term::list(first.emitter(), {count})).cast(first.dtype());
  return {(first + (steps * size).then(UnaryKind::floor)).cast(DType::i64),
          (first + ((steps + 1) * size).then(UnaryKind::ceil)).cast(DType::i64)};
}

}  // namespace

Term indices_within(const Term& extents, int axes, const Term& count) {
  std::vector<Term> strides;
  strides.reserve(axes);
  for (int axis = 0; axis < axes; ++axis)
    strides.push_back(product_of_entries(extents.slice(0, axis + 1)));
  return count_to(count).unsqueeze({1}) / concat(strides) % extents;
}

Term reversed(const Term& coordinates) {
  return coordinates.then(Slice{{-1}, {std::numeric_limits<std::int64_t>::min()}, {-1}, {-1}});
}

Results col2im(const Operation& op) {
  const int axes = axis_count(op, 1);
  check(axes >= 1 && axes <= Shape::max_rank - 2, "image_shape has {} entries", axes);
  const Term image = op[1].reshape({axes});
  const Windows windows = windows_of(op, axes, image, op[2].reshape({axes}));

  const Term x = op[0];
  const Term taps = product_of_entries(windows.kernel);
  const Term channels = x.extent(1) / taps;
  const Term planes = x.extent(0) * channels;
  // The planes go last, so that each update is a run of them.
  const Term columns =
      x.reshape_to({planes, taps, product_of_entries(windows.extents)}).transpose({2, 1, 0});
  const Term sums = concat({image, planes})
                        .then(ScatterNd{Combine::add, true, OutOfRange::skip},
                              {windows.taps(columns.extent(0), columns.extent(1)), columns});
  return {sums.reshape_to({product_of_entries(image), planes})
              .transpose({1, 0})
              .reshape_to({x.extent(0), channels, image})};
}

Results deform_conv(const Operation& op) {
  const int axes = spatial_axes_of(op, 1);
  const DType dtype = op.type(0).dtype;
  check(is_float(dtype), "input must be floats, not {}", dtype);
  const std::int64_t offset_groups = op.integer("offset_group").value_or(1);
  check(offset_groups >= 1, "offset_group must be at least 1, not {}", offset_groups);
  const Term x = op[0];
  const Term image = x.extents(2);
  const Windows windows = windows_of(op, axes, image, op[1].extents(2));
  const Term one = Term::list(op, {1});
  const Term batch = x.extent(0);
  const Term groups = one * offset_groups;
  const Term depth = x.extent(1) / groups;
  const Term taps = product_of_entries(windows.kernel);
  const Term places = product_of_entries(windows.extents);

  // Each offset group is an image of its own, sampled at [places, taps].
  const auto by_tap = [&](const Term& values, int width) {
    return values.reshape_to({batch * groups, taps, one * width, places}).transpose({0, 3, 1, 2});
  };
  const DType wide = dtype == DType::f64 ? dtype : DType::f32;
  const Term offsets = by_tap(op[2], axes).cast(wide);
  const Term points = offsets + windows.taps(offsets.extent(1), offsets.extent(2)).cast(wide);
  const Term grid = reversed((points * 2 + 1) / image.cast(wide) - 1);
  Term samples =
      channels_last(x.reshape_to({batch * groups, depth, image}), axes).then(GridSample{}, {grid});
  if (op.has(4)) samples = samples * by_tap(op[4], 1);

  const Term rows = samples.reshape_to({batch, groups, places, taps, depth})
                        .transpose({0, 2, 3, 1, 4})
                        .reshape_to({batch, places, taps, x.extent(1)});
  const Term weights =
      channels_last(op[1], axes).reshape_to({op[1].extent(0), one, taps, op[1].extent(1)});
  const Term y = rows.then(Conv{.groups = conv_of(op).groups}, {weights, op.input(3)});
  return {channels_first(y.reshape_to({batch, windows.extents, op[1].extent(0)}), axes)};
}

Results max_roi_pool(const Operation& op) {
  const Ints sizes = op.integers("pooled_shape").value_or(Ints{});
  check(sizes.size() == 2 && sizes[0] > 0 && sizes[1] > 0 && sizes[0] <= 4096 && sizes[1] <= 4096,
        "pooled_shape must be a height and a width from 1 to 4096, not {}", ops::list_text(sizes));
  check(are_compatible(op.type(1).shape, {Shape::unknown, 5}), "rois must be [count,5], not {}",
        op.type(1).shape);
  const Term x = channels_last(op[0], 2);
  const Term boxes = op[1].cast(DType::f32);
  const Term scaled = boxes * op.real("spatial_scale").value_or(1);
  // Halves round away from zero.
  const Term whole =
      (scaled.then(UnaryKind::abs) + 0.5).then(UnaryKind::floor) * scaled.then(UnaryKind::sign);
  const auto corner = [&](int i) { return whole.slice(1, i, i + 1); };
  const Term maxima = compose::max_over_cells(x, boxes.slice(1, 0, 1).cast(DType::i64),
                                              cells_between(corner(2), corner(4), sizes[0]),
                                              cells_between(corner(1), corner(3), sizes[1]));
  return {channels_first(maxima, 2)};
}

}  // namespace junco::formats::onnx
