#pragma once

#include "backends/cpu/product/convolution.hpp"
#include "kernels/formats.hpp"

namespace junco::backends::cpu {

/// A convolution's step has the residual as its second input. This is its bit in `in_place_inputs`.
constexpr std::uint32_t residual_bit = 0b10;

/// Where a convolution's step writes its pixels.
class ResultPlace {
 public:
  ResultPlace(const Convolution& convolution, const Lowering& lowering);

  /// The step's output.
  ir::ValueId value() const { return value_; }
  /// A GEMM's residual may have fewer than the result, and counts as zero beyond them.
  std::int64_t residual_channels() const { return residual_channels_; }
  bool may_overwrite_residual() const { return residual_channels_ * 4 == pixel_stride_; }

  /// From `pixel` on, counted through all images. With `dense`, the pixels go there instead.
  kernels::Destination destination(const Task& task, std::int64_t pixel,
                                   std::byte* dense = nullptr) const {
    const std::byte* residual = task.input(1);
    if (residual != nullptr) residual += pixel * residual_channels_ * 4;
    if (dense != nullptr) return {dense, residual, pixel_bytes_};
    return {task.output() + pixel * pixel_stride_, residual, pixel_stride_};
  }

 private:
  ir::ValueId value_;
  std::ptrdiff_t pixel_bytes_;
  std::ptrdiff_t pixel_stride_;
  std::int64_t residual_channels_ = 0;
};

}  // namespace junco::backends::cpu
