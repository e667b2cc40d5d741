#pragma once

#include "backends/cpu/conv/tiles.hpp"
#include "backends/cpu/conv/winograd_tiling.hpp"
#include "kernels/winograd.hpp"

namespace junco::backends::cpu {

/// Room for `bytes`, in an odd number of cache lines: the points of a tile then share no set.
std::ptrdiff_t point_stride_for(std::ptrdiff_t bytes);

/// A convolution's weights at Winograd's points. Each panel holds a matrix for each point. Floats
/// also keep their plain panels, for direct tiles, and their input channels' importances.
class WinogradWeights {
 public:
  WinogradWeights(const Convolution& convolution, const WinogradTiling& tiling,
                  const PanelLayout& layout, Lowering& lowering);

  /// False for floats that Winograd would spoil, and for integers whose sums might not be exact.
  bool are_usable() const { return packed_->words != nullptr; }

  /// The functions below take one of these, not a copy.
  const std::vector<Panel>& panels() const { return panels_; }
  const std::byte* first_matrix(const Panel& panel) const {
    return packed_->words.get() + matrices_offset_ + matrix_offsets_[&panel - panels_.data()];
  }
  std::ptrdiff_t matrix_stride(const Panel& panel) const {
    return point_stride_for(column_bytes_ * panel.width);
  }
  const std::byte* filters(const Panel& panel) const { return packed_->words.get() + panel.offset; }
  const float* importances() const {
    return reinterpret_cast<const float*>(packed_->words.get() + importances_offset_);
  }
  /// Of one column of one matrix.
  std::ptrdiff_t column_bytes() const { return column_bytes_; }
  /// Of the matrices.
  std::size_t bytes() const { return bytes_; }
  const kernels::Entry* kernel() const { return transform_.entry; }

 private:
  PackedWeights of_floats(const Convolution& convolution, const Packer& packer,
                          Slabs& memory) const;
  PackedWeights of_bytes(const Convolution& convolution, const WinogradTiling& tiling,
                         const Packer& packer, Slabs& memory) const;
  void transform(const Panel& panel, const std::byte* filters, std::byte* words) const;

  kernels::Kernel<kernels::WinogradWeightsArgs> transform_;
  std::ptrdiff_t column_bytes_;
  std::vector<Panel> panels_;
  // The words hold the plain panels, the importances and the matrices, in that order.
  std::ptrdiff_t importances_offset_ = 0;
  std::ptrdiff_t matrices_offset_ = 0;
  std::vector<std::ptrdiff_t> matrix_offsets_;  // of each panel's first, from there
  std::ptrdiff_t bytes_ = 0;
  std::shared_ptr<const PackedWeights> packed_;
};

}  // namespace junco::backends::cpu
