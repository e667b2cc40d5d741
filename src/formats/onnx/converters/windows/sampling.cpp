#include "formats/onnx/converters/windows/sampling.hpp"

#include <algorithm>
#include <numeric>

#include "core/check.hpp"
#include "core/dtype.hpp"
#include "formats/common.hpp"
#include "formats/onnx/converters/windows/window.hpp"
#include "formats/ranks.hpp"

namespace junco::formats::onnx {
namespace {

/// What a text attribute names. The first choice is the default.
template <class T>
T choice_of(const Operation& op, std::string_view attribute,
            std::initializer_list<std::pair<std::string_view, T>> choices) {
  const std::string_view text = op.text(attribute).value_or(choices.begin()->first);
  for (const auto& [name, value] : choices) {
    if (name == text) return value;
  }
  fail<Unsupported>("{} \"{}\" is not supported", attribute, text);
}

bool flag_of(const Operation& op, std::string_view attribute) {
  return op.integer(attribute).value_or(0) != 0;
}

/// Operand `index`, unless it is empty: that is how opset 11 leaves one out.
ir::ValueId unless_empty(const Operation& op, std::size_t index) {
  return op.has(index) && op.type(index).shape.elements() != 0 ? op.input(index) : ir::no_value;
}

/// Every axis, of which there are as many as `list` has entries.
Ints all_axes(const Operation& op, ir::ValueId list) {
  const std::int64_t count = op.graph.type(list).shape.elements();
  const bool is_telling = !op.type(0).shape.has_rank() && count > 0 && count <= Shape::max_rank;
  Ints axes(is_telling ? count : op.rank(0));
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Interpolation interpolation_of(const Operation& op) {
  using enum Interpolation;
  return choice_of<Interpolation>(
      op, "mode",
      {{"nearest", nearest}, {"linear", linear}, {"bilinear", linear}, {"cubic", cubic}});
}

Results resize(const Operation& op) {
  const ir::ValueId sizes = unless_empty(op, 3);
  const ir::ValueId scales = sizes == ir::no_value || (op.has(2) && op.type(2).shape.elements() > 0)
                                 ? unless_empty(op, 2)
                                 : ir::no_value;
  check(sizes != ir::no_value || scales != ir::no_value, "either scales or sizes must be given");
  Resize node{.interpolation = interpolation_of(op),
              .antialias = flag_of(op, "antialias"),
              .exclude_outside = flag_of(op, "exclude_outside"),
              .cubic_coefficient = op.real("cubic_coeff_a").value_or(-0.75F),
              .fill = op.real("extrapolation_value").value_or(0)};
  node.axes = op.integers("axes").value_or(Ints{});
  if (node.axes.empty()) node.axes = all_axes(op, sizes == ir::no_value ? scales : sizes);
  node.coordinates =
      choice_of<Coordinates>(op, "coordinate_transformation_mode",
                             {{"half_pixel", Coordinates::half_pixel},
                              {"half_pixel_symmetric", Coordinates::half_pixel_symmetric},
                              {"pytorch_half_pixel", Coordinates::half_pixel_or_zero},
                              {"align_corners", Coordinates::align_corners},
                              {"asymmetric", Coordinates::asymmetric},
                              {"tf_half_pixel_for_nn", Coordinates::pixel_centre},
                              {"tf_crop_and_resize", Coordinates::crop}});
  node.nearest = choice_of<Nearest>(op, "nearest_mode",
                                    {{"round_prefer_floor", Nearest::half_down},
                                     {"round_prefer_ceil", Nearest::half_up},
                                     {"floor", Nearest::floor},
                                     {"ceil", Nearest::ceil}});
  const Fit fit = choice_of<Fit>(
      op, "keep_aspect_ratio_policy",
      {{"stretch", Fit::stretch}, {"not_larger", Fit::inside}, {"not_smaller", Fit::outside}});
  if (sizes != ir::no_value) node.fit = fit;
  const bool crops = node.coordinates == Coordinates::crop;
  return {op.add(node, {op.input(0), sizes, scales, crops ? unless_empty(op, 1) : ir::no_value})};
}

/// Before opset 11, nearest interpolation rounds down where it enlarges, and up where it shrinks.
Results resize_by(const Operation& op, const Term& scales) {
  const auto by = [&](const Term& x, const Term& factors, Nearest nearest) {
    return x.then(
        Resize{all_axes(op, scales), {}, interpolation_of(op), Coordinates::asymmetric, nearest},
        {ir::no_value, factors});
  };
  const bool only_enlarges =
      scales.constant() != nullptr && scales.dtype() == DType::f32 &&
      std::ranges::all_of(scales.constant()->values<float>(), [](float s) { return s >= 1; });
  if (only_enlarges || interpolation_of(op) != Interpolation::nearest) {
    return {by(op[0], scales, Nearest::floor)};
  }
  const Term shrunk = by(op[0], scales.with(BinaryKind::minimum, scales.like(1)), Nearest::ceil);
  return {by(shrunk, scales.with(BinaryKind::maximum, scales.like(1)), Nearest::floor)};
}

Results resize_by_operand(const Operation& op) { return resize_by(op, op[1]); }

Results upsample(const Operation& op) {
  const std::optional<std::vector<float>> scales = op.reals("scales");
  check(scales.has_value(), "attribute \"scales\" is required");
  return resize_by(op, {op, list_of(scales.value_or(std::vector<float>{}))});
}

Results grid_sample(const Operation& op) {
  using enum Interpolation;
  const GridSample node{
      choice_of<Interpolation>(op, "mode",
                               {{"linear", linear},
                                {"bilinear", linear},
                                {"nearest", nearest},
                                {"cubic", cubic},
                                {"bicubic", cubic}}),
      choice_of<Border>(
          op, "padding_mode",
          {{"zeros", Border::constant}, {"border", Border::edge}, {"reflection", Border::reflect}}),
      flag_of(op, "align_corners")};
  const int axes = op.rank(op.type(0).shape.has_rank() ? 0 : 1) - 2;
  check(axes >= 1, "input must be [batch, channels, spatial...], not {}", op.type(0).shape);
  const DType dtype = op.type(0).dtype;
  const Term x = channels_last(op[0], axes).cast(is_float(dtype) ? dtype : DType::f64);
  return {channels_first(x.then(node, {op[1]}).cast(dtype), axes)};
}

Results affine_grid(const Operation& op) {
  const Shape theta = op.type(0).shape;
  std::int64_t count = op.type(1).shape.elements();
  if (count == Shape::unknown && theta.rank() == 3 && theta[1] > 0 && theta[1] <= 3) {
    count = theta[1] + 2;
  }
  if (count == Shape::unknown) count = axis_count(op, 1);
  check(count == 4 || count == 5, "size must have 4 or 5 entries, not {}", count);
  const int axes = static_cast<int>(count) - 2;
  check(theta.rank() < 0 || (theta.rank() == 3 && (theta[2] < 0 || theta[2] == axes + 1)),
        "theta must be [batch,{},{}], not {}", axes, axes + 1, theta);

  const Term size = op[1].reshape({count});
  const Term extents = size.slice(0, 2);
  const Term indices =
      indices_within(extents, axes, extents.reduce(ReduceKind::product, {0}, true));
  const Term span = flag_of(op, "align_corners")
                        ? (extents - 1).with(BinaryKind::maximum, extents.like(1))
                        : extents;
  const DType dtype = op.type(0).dtype == DType::f64 ? DType::f64 : DType::f32;
  const Term points = reversed((indices * 2 + 1 - extents).cast(dtype) / span.cast(dtype));
  const Term matrix = op[0].cast(dtype);
  const Term moved = points.then(MatMul{.transpose_b = true}, {matrix.slice(2, 0, axes)}) +
                     matrix.slice(2, axes).transpose({0, 2, 1});
  return {moved.reshape_to({size.slice(0, 0, 1), extents, Term::list(op, {axes})})
              .cast(op.type(0).dtype)};
}

Results roi_align(const Operation& op) {
  const bool half_pixel =
      op.opset >= 16 && choice_of<bool>(op, "coordinate_transformation_mode",
                                        {{"half_pixel", true}, {"output_half_pixel", false}});
  const RoiAlign node{
      choice_of<PoolKind>(op, "mode", {{"avg", PoolKind::average}, {"max", PoolKind::max}}),
      {op.integer("output_height").value_or(1), op.integer("output_width").value_or(1)},
      op.real("spatial_scale").value_or(1),
      op.integer("sampling_ratio").value_or(0),
      half_pixel};
  return {channels_first(channels_last(op[0], 2).then(node, {op[1], op[2]}), 2)};
}

constexpr Converter sampling_table[] = {
    {"Resize", 11, resize,
     "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside "
     "extrapolation_value keep_aspect_ratio_policy mode nearest_mode",
     1, 4},
    {"Resize", 10, resize_by_operand, "mode", 2},
    {"Upsample", 9, resize_by_operand, "mode", 2},
    {"Upsample", 7, upsample, "mode scales"},
    {"GridSample", 16, grid_sample, "align_corners mode padding_mode", 2},
    {"com.microsoft.GridSample", 1, grid_sample, "align_corners mode padding_mode", 2},
    {"AffineGrid", 20, affine_grid, "align_corners", 2},
    {"RoiAlign", 16, roi_align,
     "coordinate_transformation_mode mode output_height output_width sampling_ratio spatial_scale",
     3},
    {"RoiAlign", 10, roi_align, "mode output_height output_width sampling_ratio spatial_scale", 3},
    {"MaxRoiPool", 1, max_roi_pool, "pooled_shape spatial_scale", 2},
    {"Col2Im", 18, col2im, "dilations pads strides", 3},
    {"DeformConv", 19, deform_conv, "dilations group kernel_shape offset_group pads strides", 3, 5},
};

}  // namespace

std::span<const Converter> sampling_converters() { return sampling_table; }

}  // namespace junco::formats::onnx
