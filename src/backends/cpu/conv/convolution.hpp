#pragma once

#include <cstdint>

#include "backends/cpu/lowering.hpp"
#include "backends/cpu/plane.hpp"

namespace junco::backends::cpu {

/// What Conv and MatMul both come down to: channels-last, two spatial axes, constant weights.
struct Convolution {
  ir::ValueId input;
  TensorType input_type;  ///< of which only the encoding counts
  std::int64_t images;
  Plane plane;
  std::int64_t groups;
  std::int64_t group_inputs;  ///< the channels of one group
  std::int64_t group_outputs;
  Tensor weights;  ///< [output channel][y][x][input channel], unless `is_depth_first`
  bool is_depth_first;
  Tensor bias;

  std::int64_t input_channels() const { return groups * group_inputs; }
  std::int64_t output_channels() const { return groups * group_outputs; }
  /// The products in one output.
  std::int64_t depth() const { return plane.y.size * plane.x.size * group_inputs; }
  bool is_quantized() const { return static_cast<bool>(input_type.quantization); }
};

/// Runs any convolution as matrix products.
void lower_as_gemm(Convolution convolution, Lowering& lowering);

/// Whether each group has one input channel, and there are enough channels to fill a vector.
bool suits_depthwise(const Convolution& convolution, const Lowering& lowering);
void lower_as_depthwise(const Convolution& convolution, Lowering& lowering);

}  // namespace junco::backends::cpu
