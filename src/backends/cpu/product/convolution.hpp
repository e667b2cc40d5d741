#pragma once

#include <cstdint>
#include <vector>

#include "backends/cpu/lowering.hpp"
#include "backends/plane.hpp"

namespace junco::backends::cpu {

/// The operands that are known only when running. Each replaces a part of a Convolution.
struct RunTimeOperands {
  ir::ValueId weights = ir::no_value;
  ir::ValueId bias = ir::no_value;
  ir::ValueId input_zero_point = ir::no_value;
  ir::ValueId weights_zero_point = ir::no_value;  ///< only with run-time weights
};

/// Which of the input's images meets which set of weights, to give one image of the output.
struct Pairing {
  std::int64_t image;
  std::int64_t weights;
};

/// The channels of a pixel that lie on either side of those that are used.
struct Skipped {
  std::int64_t before = 0;
  std::int64_t after = 0;
};

/// What Conv and MatMul both come down to: channels-last, on float32 or on quantized bytes.
struct Convolution {
  ir::ValueId input;
  TensorType input_type;  ///< of which only the encoding counts
  std::int64_t images;
  Plane plane;
  std::int64_t groups;
  std::int64_t group_inputs;  ///< the channels of one group
  std::int64_t group_outputs;
  /// [output channel][z][y][x][input channel], or [depth][output channel] with
  /// `has_k_by_n_weights`. Run-time weights have no elements here. Constant ones, like the bias,
  /// may be floats of any size.
  Tensor weights;
  bool has_k_by_n_weights;
  Tensor bias;
  ops::WindowAxis z = {};  ///< across an image's planes
  RunTimeOperands run_time = {};
  /// One for each image of the output, where there are several sets of run-time weights.
  std::vector<Pairing> pairings = {};
  /// Whether the results are the int32 sums themselves.
  bool gives_sums = false;
  ir::ValueId output = ir::no_value;  ///< in place of the node's
  Skipped skipped_inputs = {};        ///< only for a GEMM
  /// The result's pixels in the model's symbols, if only they differ from one shape to another.
  std::optional<ir::Dim> open_pixels = {};

  std::int64_t input_channels() const { return groups * group_inputs; }
  std::int64_t output_channels() const { return groups * group_outputs; }
  /// The products in one output.
  std::int64_t depth() const { return z.size * plane.y.size * plane.x.size * group_inputs; }
  std::int64_t pixels() const { return images * z.output * plane.y.output * plane.x.output; }
  std::int64_t products() const { return pixels() * output_channels() * depth(); }
  bool is_quantized() const { return static_cast<bool>(input_type.quantization); }
  bool has_run_time_weights() const { return run_time.weights != ir::no_value; }
  /// Whether each image is one plane.
  bool is_flat() const { return z.input == 1 && z.size == 1 && z.output == 1 && z.pad_before == 0; }
  std::ptrdiff_t input_element_bytes() const { return is_quantized() ? 1 : 4; }
  std::ptrdiff_t output_element_bytes() const { return is_quantized() && !gives_sums ? 1 : 4; }
  std::int64_t pixel_channels() const {
    return skipped_inputs.before + input_channels() + skipped_inputs.after;
  }
  std::ptrdiff_t input_pixel_bytes() const { return pixel_channels() * input_element_bytes(); }
  std::ptrdiff_t output_pixel_bytes() const { return output_channels() * output_element_bytes(); }
};

/// With the fastest of the algorithms in algorithms.hpp.
void lower_convolution(const Convolution& convolution, Lowering& lowering);

/// Likewise, for 16-bit floats, which it computes in float32.
void lower_half_convolution(Convolution convolution, Lowering& lowering);

/// Likewise, for quantized operands and results of which some have 16 bits.
void lower_wide_convolution(const Convolution& convolution, Lowering& lowering);
/// The depth up to which it is exact: sums of products of bytes must not wrap.
constexpr std::int64_t most_wide_depth = INT32_MAX / (255 * 255);

}  // namespace junco::backends::cpu
