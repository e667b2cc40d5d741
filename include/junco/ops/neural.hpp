#pragma once

#include "junco/ops/attributes.hpp"

// Conv and Pool are channels-last, with 1 to 3 spatial axes. Their lists have one entry for each
// spatial axis; an empty list means strides and dilations of 1, or pads of 0.

namespace junco {

/// (x [N, spatial..., C], weights [O, kernel..., C / groups], [bias [O]]) -> [N, spatial..., O].
/// A depthwise convolution has `groups` equal to C. Quantized weights may have a scale for each
/// output channel; the bias is then int32 or int64, in units of the input's times the weights'
/// scale.
struct Conv {
  static constexpr std::string_view name = "conv";
  Ints strides = {};
  Ints dilations = {};
  Padding padding = Padding::given;
  Ints pads_before = {};
  Ints pads_after = {};
  std::int64_t groups = 1;
  Activation activation = {};
  std::optional<Encoding> output = {};
  JUNCO_FIELDS(strides, dilations, padding, pads_before, pads_after, groups, activation, output)
};

/// (a [..., M, K], b [..., K, N], [bias [N]]) -> [..., M, N]. Both have rank 2 or more, and the
/// leading axes broadcast. A transposed operand has its last two axes swapped. Quantized as Conv
/// is, with `b` as the weights.
struct MatMul {
  static constexpr std::string_view name = "matmul";
  bool transpose_a = false;
  bool transpose_b = false;
  Activation activation = {};
  std::optional<Encoding> output = {};
  JUNCO_FIELDS(transpose_a, transpose_b, activation, output)
};

enum class PoolKind { max, average };

/// (x [N, spatial..., C]) -> [N, spatial..., C]. Padding never wins a maximum, and NaN does.
struct Pool {
  static constexpr std::string_view name = "pool";
  PoolKind kind = PoolKind::max;
  Ints window = {};
  Ints strides = {};
  Ints dilations = {};
  Padding padding = Padding::given;
  Ints pads_before = {};
  Ints pads_after = {};
  /// Whether padding counts, as zeros, towards an average.
  bool count_padding = false;
  Activation activation = {};
  std::optional<Encoding> output = {};
  JUNCO_FIELDS(kind, window, strides, dilations, padding, pads_before, pads_after, count_padding,
               activation, output)
};

/// (x). exp(beta * x), divided by its sum along `axis`.
struct Softmax {
  static constexpr std::string_view name = "softmax";
  std::int64_t axis = -1;
  float beta = 1;
  std::optional<Encoding> output = {};
  JUNCO_FIELDS(axis, beta, output)
};

enum class Interpolation { nearest, linear };

/// Where output index `i` of `out` lies among `in` input indices.
enum class Coordinates {
  half_pixel,     ///< (i + 0.5) * in / out - 0.5
  asymmetric,     ///< i * in / out
  align_corners,  ///< i * (in - 1) / (out - 1), and 0 when out is 1
};

/// Which index Interpolation::nearest takes for a position between two.
enum class Nearest { half_up, half_down, floor, ceil };

/// (x, [sizes]). Gives each of `axes` a new extent; the operand replaces the field `sizes`.
/// Positions outside the input take its edge.
struct Resize {
  static constexpr std::string_view name = "resize";
  Ints axes = {};
  Ints sizes = {};
  Interpolation interpolation = Interpolation::linear;
  Coordinates coordinates = Coordinates::half_pixel;
  Nearest nearest = Nearest::half_up;
  JUNCO_FIELDS(axes, sizes, interpolation, coordinates, nearest)
};

}  // namespace junco
