#pragma once

#include "backends/opencl/ops/primitives.hpp"
#include "backends/plane.hpp"

namespace junco::backends::opencl {

/// What Conv, ConvTranspose and MatMul come down to. The node's operands from 1 on are the weights,
/// the bias and any zero points.
struct Product {
  Operand x;
  std::int64_t images;  ///< for each set of weights
  Plane plane;
  std::int64_t groups;
  std::int64_t group_inputs;
  std::int64_t group_outputs;
  bool is_transposed = false;
  /// Whether the weights are [depth][output channel], and not the other way round.
  bool is_depth_first = false;
  /// An image and a set of weights for each matrix of the result. Empty if there is one set.
  std::vector<std::int32_t> pairings = {};
};

void lower_product(const Product& product, Lowering& lowering);

}  // namespace junco::backends::opencl
