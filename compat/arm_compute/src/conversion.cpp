#include "arm_compute/detail/conversion.h"

#include <algorithm>

#include "arm_compute/src/images.hpp"
#include "common/src/resize.hpp"

namespace arm_compute::detail {
namespace {

/// The axis along which several scales lie.
int channel_axis_of(const ITensorInfo& info, int rank) {
  return rank +
         axis_of(get_data_layout_dimension_index(info.data_layout(), DataLayoutDimension::CHANNEL));
}

Resize resize_of(const ScaleKernelInfo& info, const Ints& sizes, bool is_linear) {
  Resize resize = {.axes = {1, 2}, .sizes = sizes, .nearest = Nearest::floor};
  resize.interpolation = is_linear ? Interpolation::linear : Interpolation::nearest;
  if (info.align_corners) {
    resize.coordinates = junco::Coordinates::align_corners;
    resize.nearest = Nearest::half_up;
  } else if (info.sampling_policy == SamplingPolicy::TOP_LEFT) {
    resize.coordinates = junco::Coordinates::asymmetric;
  } else if (!is_linear) {
    resize.coordinates = junco::Coordinates::pixel_centre;
  }
  return resize;
}

/// For each output along an image's `axis`, the share of its two taps that lies in the input.
Term shares_inside(const Term& x, int axis, std::int64_t count, SamplingPolicy sampling) {
  const double centre = sampling == SamplingPolicy::CENTER ? 0.5 : 0;
  const auto extent = static_cast<double>(x.known_extent(axis));
  std::vector<float> shares;
  for (std::int64_t i = 0; i < count; ++i) {
    const double position = (i + centre) * extent / count - centre;
    shares.push_back(std::min({1.0, position + 1, extent - position}));
  }
  return {x.emitter(),
          junco::Tensor::of<float>(axis == 1 ? Shape{count, 1, 1} : Shape{count, 1}, shares)};
}

/// Junco repeats the edge, so this exchanges the edge's share for the constant.
Term resize_against_constant(const Term& x, const Resize& resize, const ScaleKernelInfo& info) {
  const Term outside = element_like(x, info.constant_border_value).real();
  const Term inside = shares_inside(x, 1, resize.sizes[0], info.sampling_policy) *
                      shares_inside(x, 2, resize.sizes[1], info.sampling_policy);
  return x.real().then(resize) * inside + outside * inside.then(UnaryKind::linear, -1, 1);
}

/// [count, extent]: how much of each output's area each input covers.
Term coverage(const Term& x, std::int64_t extent, std::int64_t count) {
  std::vector<float> shares;
  for (std::int64_t i = 0; i < count; ++i) {
    for (std::int64_t j = 0; j < extent; ++j) {
      const std::int64_t common =
          std::min((i + 1) * extent, (j + 1) * count) - std::max(i * extent, j * count);
      shares.push_back(std::max<float>(common, 0) / extent);
    }
  }
  return {x.emitter(), junco::Tensor::of<float>({count, extent}, shares)};
}

Term average_areas(const Term& x, const Ints& sizes) {
  const Term planes = from_channels_last(x.real(), true);
  const Term narrow =
      planes.then(MatMul{.transpose_b = true}, {coverage(x, x.known_extent(2), sizes[1])});
  return to_channels_last(coverage(x, x.known_extent(1), sizes[0]).then(MatMul{}, {narrow}), true);
}

/// As `Term::as`, but plain integers are rounded and not truncated.
Term rounded_to(const Term& real, const Encoding& encoding) {
  const bool is_integer = !is_float(encoding.dtype) && !encoding.quantization;
  return (is_integer ? real.then(UnaryKind::round) : real).as(encoding);
}

/// Compute Library truncates the plain integers that it interpolates, but for one kernel.
bool truncates(const Images& images, const ScaleKernelInfo& info) {
  const Encoding encoding = images.x.encoding();
  const bool rounds =
      !images.is_first && size_of(encoding.dtype) == 1 && info.border_mode == BorderMode::REPLICATE;
  return !is_float(encoding.dtype) && !encoding.quantization && !rounds &&
         info.interpolation_policy == InterpolationPolicy::BILINEAR;
}

Term scaled(const Term& x, const Ints& sizes, const ScaleKernelInfo& info, const Encoding& result) {
  const bool shrinks = sizes[0] < x.known_extent(1) || sizes[1] < x.known_extent(2);
  if (info.interpolation_policy == InterpolationPolicy::AREA && shrinks) {
    return rounded_to(average_areas(x, sizes), result);
  }
  const bool is_linear = info.interpolation_policy == InterpolationPolicy::BILINEAR;
  const Resize resize = resize_of(info, sizes, is_linear);
  if (is_linear && info.border_mode == BorderMode::CONSTANT && !info.align_corners) {
    return rounded_to(resize_against_constant(x, resize, info), result);
  }
  // The cpu backend interpolates no narrower floats.
  const bool is_direct = x.encoding() == result && !(is_linear && x.dtype() == DType::f16);
  return is_direct ? resized(x, resize) : rounded_to(resized(x.real(), resize), result);
}

}  // namespace

void build_DepthConvertLayer(Builder& builder, In input, Out output, ConvertPolicy overflow,
                             uint32_t shift) {
  const Term x = builder.stored(input);
  const DataType type = builder.planned(output).data_type();
  require(type != DataType::UNKNOWN, "output must have a data type");
  const Encoding to = {storage_of(type)};
  const bool has_floats = is_float(x.dtype()) || is_float(to.dtype);
  require(shift == 0 || !has_floats, "only integers can be shifted");
  if (has_floats || (shift == 0 && overflow == ConvertPolicy::WRAP)) {
    return builder.output_as(output, x.as(to), type);
  }
  Binary convert = {.output = to};
  if (overflow == ConvertPolicy::SATURATE) convert.overflow = Overflow::saturate;
  if (shift > 0) {
    convert.kind =
        size_of(to.dtype) > size_of(x.dtype()) ? BinaryKind::shift_left : BinaryKind::shift_right;
  }
  builder.output_as(output, x.then(convert, {x.like(shift)}), type);
}

void build_Cast(Builder& builder, In input, Out output, ConvertPolicy overflow) {
  build_DepthConvertLayer(builder, input, output, overflow, 0);
}

void build_QuantizationLayer(Builder& builder, In input, Out output) {
  const Term x = builder.input(input, "input", at_least(4));
  const ITensorInfo& given = builder.planned(output);
  const bool has_scale = builder.is_describing() || !given.quantization_info().empty();
  require(is_data_type_quantized(given.data_type()) && has_scale,
          "output must have a quantized data type and a scale");
  const Encoding to = encoding_of(given, channel_axis_of(builder.info(input, "input"), x.rank()));
  builder.output(output, x.as(to));
}

void build_DequantizationLayer(Builder& builder, In input, Out output) {
  const Term stored = builder.stored(input, "input", at_least(4));
  const ITensorInfo& given = builder.info(input, "input");
  const Term x = with_meaning(stored, given, channel_axis_of(given, stored.rank()));
  require(is_data_type_quantized(given.data_type()), "input must be quantized");
  builder.output(output, x.then(Dequantize{builder.encoding_for(output, {DType::f32}).dtype}));
}

void build_Scale(Builder& builder, In input, Out output, const ScaleKernelInfo& info) {
  builder.fix_quantization();  // with equal ones, it interpolates the stored values
  const Images images(builder, input, info.data_layout);
  const Ints sizes = images.plane_of(builder.info(output, "output"));
  const Encoding result = images.encoding_for(output);
  images.write(output, truncates(images, info)
                           ? scaled(images.x, sizes, info, {DType::f32}).as(result)
                           : scaled(images.x, sizes, info, result));
}

}  // namespace arm_compute::detail
