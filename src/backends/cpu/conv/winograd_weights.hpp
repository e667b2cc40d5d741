#pragma once

#include "backends/cpu/conv/tiles.hpp"
#include "backends/cpu/conv/winograd_tiling.hpp"
#include "kernels/winograd.hpp"

namespace junco::backends::cpu {

/// Room for `bytes`, in an odd number of cache lines: the points of a tile then share no set.
std::ptrdiff_t point_stride_for(std::ptrdiff_t bytes);

/// A convolution's weights at Winograd's points. Each panel holds a matrix for each point.
class WinogradWeights {
 public:
  WinogradWeights(const Convolution& convolution, const WinogradTiling& tiling,
                  const PanelLayout& layout, Lowering& lowering);

  /// False for floats that are not finite, and for integers whose sums might not be exact.
  bool are_usable() const { return packed_->words != nullptr; }

  const std::vector<Panel>& panels() const { return panels_; }
  const std::byte* first_matrix(const Panel& panel) const {
    return packed_->words.get() + panel.offset;
  }
  std::ptrdiff_t matrix_stride(const Panel& panel) const {
    return point_stride_for(column_bytes_ * panel.width);
  }
  /// Of one column of one matrix.
  std::ptrdiff_t column_bytes() const { return column_bytes_; }
  std::size_t bytes() const { return bytes_; }
  const kernels::Entry* kernel() const { return transform_.entry; }

 private:
  PackedWeights transform(const Convolution& convolution, const WinogradTiling& tiling,
                          const Packer& packer, Slabs& memory) const;

  kernels::Kernel<kernels::WinogradWeightsArgs> transform_;
  std::ptrdiff_t column_bytes_;
  std::vector<Panel> panels_;
  std::ptrdiff_t bytes_ = 0;
  std::shared_ptr<const PackedWeights> packed_;
};

}  // namespace junco::backends::cpu
