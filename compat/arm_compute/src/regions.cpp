// The functions that read boxes of images.

#include "arm_compute/detail/regions.h"

#include "arm_compute/runtime/CL/CLOnlyFunctions.h"
#include "arm_compute/src/images.hpp"
#include "arm_compute/src/operands.hpp"
#include "compose/regions.hpp"

namespace arm_compute::detail {
namespace {

/// Stored indices of images, as int64.
Term image_indices(const Term& stored, const Term& x) {
  const Term indices = stored.then(Reinterpret{{stored.dtype()}}).cast(DType::i64);
  return compose::checked(indices, (indices >= 0) & (indices < x.known_extent(0)),
                          "each box must name an image of the batch");
}

void require_regions(const Term& regions, const ROIPoolingLayerInfo& info) {
  require(regions.known_extent(1) == 5, "regions must be (5,count)");
  require(info.pooled_width() > 0 && info.pooled_height() > 0, "the pooled size must be positive");
}

/// The bins of each region along one axis, as [regions, bins].
struct AlignedBins {
  Term begin;
  Term end;
  Term is_empty;
};

/// A bin that starts before the image is moved into it, and one that ends there is empty.
AlignedBins aligned_bins(const Term& first, const Term& last, std::int64_t count, float scale,
                         std::int64_t extent) {
  const Term size = ((last - first) * scale).max(first.like(1)) / count;
  const Term edges = (counted(first, count + 1).real() * size + first * scale)
                         .then(UnaryKind::clamp, 0, static_cast<float>(extent));
  const Term begin = edges.slice(1, 0, count);
  // In float64, the end less the beginning is still the size, which sets the number of samples.
  // RoiAlign takes half a pixel off again.
  const Term shifted = begin.cast(DType::f64) + 0.5;
  return {shifted, shifted + size.cast(DType::f64), edges.slice(1, 1) <= begin};
}

/// Whole pixels, in bins that do not overlap.
compose::Cells pooled_bins(const Term& first, const Term& last, std::int64_t count, float scale) {
  const auto rounded = [&](const Term& x) { return (x * scale + 0.5).then(UnaryKind::floor); };
  const Term size = rounded(last - first).max(first.like(1));
  const Term offsets = (counted(first, count + 1).real() / count * size).then(UnaryKind::floor);
  const Term edges = (offsets + rounded(first)).cast(DType::i64);
  return {edges.slice(1, 0, count), edges.slice(1, 1)};
}

/// A pixel that each place of each crop reads along one axis, as [boxes, places].
struct CropTap {
  Term pixel;  ///< within the image, even if the tap is not
  Term is_inside;
};

struct CropTaps {
  CropTap low;
  CropTap high;
  Term fraction;  ///< the weight of `high`
};

/// A box is first cut at whole pixels. That cut is then scaled from its top left corner, and has
/// nothing beyond its end.
CropTaps crop_taps(const Term& from, const Term& to, std::int64_t places, std::int64_t extent) {
  const auto pixel_at = [&](const Term& x) {
    return (x * (extent - 1) + 0.5).then(UnaryKind::floor);
  };
  const Term first = pixel_at(from);
  const Term span = pixel_at(to) - first;
  const Term length = span.then(UnaryKind::abs) + 1;
  const Term positions = counted(from, places).real() * (length / places);
  const auto tap = [&](const Term& offset) {
    const Term pixel = (span < 0).select(first - offset, first + offset);
    const Term held =
        pixel.cast(DType::i64).then(UnaryKind::clamp, 0, static_cast<float>(extent - 1));
    return CropTap{held, (offset < length) & (pixel >= 0) & (pixel < extent)};
  };
  const Term low = positions.then(UnaryKind::floor);
  return {tap(low), tap(low + 1), positions - low};
}

Term stored_images(Builder& builder, In input) {
  require(builder.info(input, "input").data_layout() == DataLayout::NHWC, "input must be NHWC");
  return builder.stored(input, "input", exactly(4));
}

}  // namespace

void build_ROIAlignLayer(Builder& builder, In input, In regions, Out output,
                         const ROIPoolingLayerInfo& info) {
  builder.fix_quantization();
  require_type_among(builder, input, "input",
                     {DataType::F32, DataType::F16, DataType::QASYMM8, DataType::QASYMM8_SIGNED});
  const Images images(builder, input);
  const DataType type = builder.info(input, "input").data_type();
  const Term table = typed_input(builder, regions, "regions", 2,
                                 {is_data_type_quantized(type) ? DataType::QASYMM16 : type});
  require_regions(table, info);
  const Shape shape = images.x.known_shape();
  const Ints bins = {table.known_extent(0), info.pooled_height(), info.pooled_width(), 1};
  const auto side = [&](int i) { return table.real().slice(1, i, i + 1); };
  const AlignedBins rows = aligned_bins(side(2), side(4), bins[1], info.spatial_scale(), shape[1]);
  const AlignedBins columns =
      aligned_bins(side(1), side(3), bins[2], info.spatial_scale(), shape[2]);

  // Each bin is a box of its own.
  const auto down = [&](const Term& x) { return x.unsqueeze({2, 3}).then(Broadcast{bins}); };
  const auto across = [&](const Term& x) { return x.unsqueeze({1, 3}).then(Broadcast{bins}); };
  const Term boxes = compose::concat(
      {across(columns.begin), down(rows.begin), across(columns.end), down(rows.end)}, 3);
  const Term owners = down(image_indices(table.slice(1, 0, 1), images.x));
  const Term means = images.x.real()
                         .then(RoiAlign{.sizes = {1, 1}, .samples = info.sampling_ratio()},
                               {boxes.reshape({-1, 4}), owners.reshape({-1})})
                         .reshape({bins[0], bins[1], bins[2], -1});
  const Term y = (down(rows.is_empty) | across(columns.is_empty)).select(means.like(0), means);
  write_like(builder, output, from_channels_last(y, images.is_first), images.x.encoding());
}

void build_ROIPoolingLayer(Builder& builder, In input, In regions, In output,
                           const ROIPoolingLayerInfo& info) {
  builder.fix_quantization();
  const Term given =
      typed_input(builder, input, "input", 4,
                  {DataType::F32, DataType::F16, DataType::QASYMM8, DataType::QASYMM8_SIGNED});
  const Term table = typed_input(builder, regions, "regions", 2, {DataType::U16});
  require_regions(table, info);
  const Term x = to_channels_last(given.real(), true);
  const auto side = [&](int i) { return table.real().slice(1, i, i + 1); };
  const Term maxima = compose::max_over_cells(
      x, image_indices(table.slice(1, 0, 1), x),
      pooled_bins(side(2), side(4), info.pooled_height(), info.spatial_scale()),
      pooled_bins(side(1), side(3), info.pooled_width(), info.spatial_scale()));
  const Ints shape = {table.known_extent(0), info.pooled_height(), info.pooled_width(),
                      x.known_extent(3)};
  write_like(builder, output, from_channels_last(maxima.reshape(shape), true), given.encoding());
}

void build_CropResize(Builder& builder, In input, In boxes, In images, Out output,
                      Coordinates2D size, InterpolationPolicy method, float outside) {
  const Term x = stored_images(builder, input);
  const Term corners = typed_input(builder, boxes, "boxes", 2, {DataType::F32});
  const Term owners = typed_input(builder, images, "image indices", 1, {DataType::S32});
  require(corners.known_shape() == Shape{owners.known_extent(0), 4}, "boxes must be (4,{})",
          owners.known_extent(0));
  require(size.x > 0 && size.y > 0, "the size must be positive, not {}x{}", size.x, size.y);
  require(method != InterpolationPolicy::AREA, "the method must be BILINEAR or NEAREST_NEIGHBOR");

  const Shape shape = x.known_shape();
  const auto side = [&](int i) { return corners.slice(1, i, i + 1); };
  const CropTaps rows = crop_taps(side(0), side(2), size.y, shape[1]);
  const CropTaps columns = crop_taps(side(1), side(3), size.x, shape[2]);
  const Term first_rows = image_indices(owners, x).unsqueeze({1}) * shape[1];
  const Term pixels = x.reshape({-1, shape[3]});
  const auto read = [&](const CropTap& row, const CropTap& column) {
    const Term places =
        ((first_rows + row.pixel) * shape[2]).unsqueeze({2}) + column.pixel.unsqueeze({1});
    const Term is_inside = row.is_inside.unsqueeze({2, 3}) & column.is_inside.unsqueeze({1, 3});
    return is_inside.select(pixels.then(Gather{}, {places}).real(), corners.like(outside));
  };
  const auto blend = [](const Term& low, const Term& high, const Term& fraction) {
    return low * (1 - fraction) + high * fraction;
  };
  const auto along = [&](const CropTap& row) {
    return blend(read(row, columns.low), read(row, columns.high),
                 columns.fraction.unsqueeze({1, 3}));
  };
  const Term y = method == InterpolationPolicy::BILINEAR
                     ? blend(along(rows.low), along(rows.high), rows.fraction.unsqueeze({2, 3}))
                     : read(rows.low, columns.low);
  builder.output_as(output, y, DataType::F32);
}

void build_Crop(Builder& builder, In input, Out output, Coordinates2D first, Coordinates2D last,
                uint32_t image, float, const OptionalWindow& target) {
  const Term x = stored_images(builder, input);
  const Shape shape = x.known_shape();
  require(image < shape[0], "there is no image {}", image);
  for (const Coordinates2D& corner : {first, last}) {
    require(corner.x >= 0 && corner.x < shape[2] && corner.y >= 0 && corner.y < shape[1],
            "the pixel ({},{}) is outside the image", corner.x, corner.y);
  }
  const auto between = [](const Term& all, int axis, int from, int to) {
    return all.then(Gather{axis},
                    {from + counted(all, std::abs(to - from) + 1) * (to < from ? -1 : 1)});
  };
  const Term plane = x.slice(0, image, std::int64_t{image} + 1).squeeze({0});
  const Term cut = between(between(plane, 0, first.y, last.y), 1, first.x, last.x).real();
  if (!target.is_given) {
    builder.output_as(output, cut, DataType::F32);
    return;
  }

  const Term before = typed_input(builder, output, "old output", 3, {DataType::F32});
  Ints pads;
  for (int axis = 0; axis < 3; ++axis) {
    const Window::Dimension& range = target.window[2 - axis];
    const std::int64_t after = before.known_extent(axis) - range.end();
    require(range.start() >= 0 && after >= 0 && range.step() == 1 &&
                range.end() - range.start() == cut.known_extent(axis),
            "the window must be {} elements of the output along dimension {}",
            cut.known_extent(axis), 2 - axis);
    pads.insert(pads.end(), {range.start(), after});
  }
  const Term is_cut = cut.like(1).then(Broadcast{ints_of(cut.known_shape())}).then(Pad{pads}) > 0;
  builder.output_as(output, is_cut.select(cut.then(Pad{pads}), before), DataType::F32);
}

}  // namespace arm_compute::detail
