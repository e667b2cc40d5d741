#pragma once

#include "backends/cpu/product/gemm/tiles.hpp"

namespace junco::backends::cpu {

/// `x * weights^T + bias` in float32, for a step that multiplies many times as it runs.
class DenseLayer {
 public:
  DenseLayer() = default;
  /// Of the rows `[first, first + count)` of `weights [outputs, inputs]`, and of any bias.
  DenseLayer(const Tensor& weights, const Tensor* bias, std::int64_t first, std::int64_t count,
             Lowering& lowering);

  /// Strides count floats. `residual` is null, or is added and laid out like `y`.
  struct Rows {
    std::int64_t count;
    const float* x;
    std::ptrdiff_t x_stride;
    float* y;
    std::ptrdiff_t y_stride;
    const float* residual = nullptr;
  };
  void operator()(const Rows& rows) const;

  /// Adds a step that applies the layer to every row of `x`, and returns its result.
  ir::ValueId lower(ir::ValueId x, Lowering& lowering) const;

  double cycles_per_row() const;
  const kernels::Entry* kernel() const { return tiles_[panels_.front()].entry; }

 private:
  std::int64_t depth_ = 0;
  Tiles tiles_;
  std::vector<Panel> panels_;
  std::shared_ptr<const PackedWeights> packed_;
  Tensor bias_;
  kernels::Epilogue epilogue_{};
};

}  // namespace junco::backends::cpu
