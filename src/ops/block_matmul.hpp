#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ops/operand.hpp"

namespace junco::ops {

namespace block_operand {
enum Place : std::size_t { input, weights, scales, bias, zero_points, offsets, levels, experts };
}  // namespace block_operand

/// How many of a row's numbers share a scale. The last block may be shorter.
inline std::int64_t block_length(const BlockMatMul& op) {
  return op.block_size > 0 ? op.block_size : op.depth;
}

/// What the operands of a BlockMatMul stand for. It reads neither the input nor the experts.
class BlockWeights {
 public:
  BlockWeights(const BlockMatMul& op, Tensors in);

  /// Writes the `depth` weights of a row, which is counted through all the experts.
  void read_row(std::int64_t row, std::span<float> weights) const;
  /// All of them, as float32 [experts..., N, depth].
  Tensor expand() const;

 private:
  BlockMatMul op_;
  Tensor numbers_;
  std::vector<float> scales_;
  std::vector<float> zero_points_;
  std::vector<float> offsets_;
  std::vector<float> levels_;
};

/// Throws BadInput unless each index names one of `count` experts.
void check_experts(std::span<const std::int64_t> indices, std::int64_t count);

}  // namespace junco::ops
