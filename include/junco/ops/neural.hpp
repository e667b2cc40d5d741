#pragma once

#include "junco/ops/attributes.hpp"

// Conv and Pool are channels-last, with 1 to 3 spatial axes. Their lists have one entry for each
// spatial axis; an empty list means strides and dilations of 1, or pads of 0.

namespace junco {

/// (x [N, spatial..., C], weights [O, kernel..., C / groups], [bias [O]]) -> [N, spatial..., O].
/// A depthwise convolution has `groups` equal to C. Quantized weights have 8 or 16 bits, and may
/// have a scale for each output channel; the bias is then int32 or int64, in units of the input's
/// times the weights' scale unless it has its own. Plain 8-bit operands give int32, and take two
/// more: [input zero point] and [weights' zero point], each one element or, for the weights, one
/// for each output channel.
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
/// is, with `b` as the weights. The zero point of a plain 8-bit `a` may also be a list, one for
/// each row, and either may broadcast to its operand along all axes but the depth.
struct MatMul {
  static constexpr std::string_view name = "matmul";
  bool transpose_a = false;
  bool transpose_b = false;
  Activation activation = {};
  std::optional<Encoding> output = {};
  JUNCO_FIELDS(transpose_a, transpose_b, activation, output)
};

/// (x [..., depth], weights [N, bytes], scales [N, blocks], [bias [N]], [zero_points [N, blocks]],
/// [offsets [N, blocks]], [levels [2^bits]], [experts [...]]) -> [..., N]. Float32 rows times the
/// transpose of a matrix of small numbers. Each row of the weights holds `depth` numbers from the
/// low bits of its first byte up, which are signed if the bytes are int8. A number `n` stands for
/// `(n - zero_point) * scale + offset`, with those of its block. The zero points have the weights'
/// type, and are the middle of the range by default. With `levels`, unsigned numbers of up to 4
/// bits stand for `levels[n] * scale + offset`. With `experts`, the operands of N rows have one
/// more axis before that, and each row of x takes the matrix that its int64 names.
struct BlockMatMul {
  static constexpr std::string_view name = "block_matmul";
  std::int64_t depth = 0;
  std::int64_t bits = 4;        ///< 2, 4 or 8
  std::int64_t block_size = 0;  ///< a multiple of 16, or 0 for one block in each row
  /// Lets a backend round each run of 32 elements of x to 8 bits, with a scale of its own.
  bool may_round_input = false;
  JUNCO_FIELDS(depth, bits, block_size, may_round_input)
};

/// (x [N, spatial..., C], weights [O, kernel..., C / groups], [bias [O]], [sizes]) -> [N,
/// spatial..., O]. The transpose of a Conv with these fields: tap `k` of input `i` adds to the
/// output at `i * stride + k * dilation - pad_before`. Each extent is the whole span of that, less
/// the pads, plus `extra`. With a `padding` other than `given`, it is `input * stride`, and the
/// pads follow from it. `sizes` replaces the extents in either case. Quantized as Conv is.
struct ConvTranspose {
  static constexpr std::string_view name = "conv_transpose";
  Ints strides = {};
  Ints dilations = {};
  Padding padding = Padding::given;
  Ints pads_before = {};
  Ints pads_after = {};
  Ints extra = {};
  std::int64_t groups = 1;
  Activation activation = {};
  std::optional<Encoding> output = {};
  JUNCO_FIELDS(strides, dilations, padding, pads_before, pads_after, extra, groups, activation,
               output)
};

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
  /// Rounds the number of windows up, so that the last may reach past the padding. It must still
  /// start before the padding at the end.
  bool round_up = false;
  /// For a maximum: adds an int64 result, each winner's row-major spatial place, or -1 for none.
  bool with_indices = false;
  JUNCO_FIELDS(kind, window, strides, dilations, padding, pads_before, pads_after, count_padding,
               activation, output, round_up, with_indices)
};

/// (x). exp(beta * x), divided by its sum along `axis`.
struct Softmax {
  static constexpr std::string_view name = "softmax";
  std::int64_t axis = -1;
  float beta = 1;
  std::optional<Encoding> output = {};
  bool log = false;  ///< gives the logarithm of that
  JUNCO_FIELDS(axis, beta, output, log)
};

/// (x, [scale], [bias]). `(x - mean) / sqrt(variance + epsilon) * scale + bias`, in floats, with
/// the statistics taken over `axis` and all axes after it. The scale and the bias broadcast to x.
struct Normalize {
  static constexpr std::string_view name = "normalize";
  std::int64_t axis = -1;
  float epsilon = 1e-5F;
  bool centred = true;  ///< else the mean counts as 0, which makes it RMS normalization
  JUNCO_FIELDS(axis, epsilon, centred)
};

/// (x [..., M, M]) -> [...]. The determinant of each float matrix.
struct Determinant {
  static constexpr std::string_view name = "determinant";
  JUNCO_FIELDS()
};

}  // namespace junco
