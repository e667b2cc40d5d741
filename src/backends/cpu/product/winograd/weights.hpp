#pragma once

#include "backends/cpu/product/gemm/tiles.hpp"
#include "backends/cpu/product/winograd/tiling.hpp"
#include "kernels/winograd.hpp"

namespace junco::backends::cpu {

/// Room for `bytes`, in an odd number of cache lines: the points of a tile then share no set.
std::ptrdiff_t point_stride_for(std::ptrdiff_t bytes);

/// A convolution's weights at Winograd's points. Each panel holds a matrix for each point. Floats
/// also have their input channels' importances, and the plain panels that they share with the GEMM,
/// for direct tiles and for making the matrices while running.
class WinogradWeights {
 public:
  WinogradWeights(const Convolution& convolution, const WinogradTiling& tiling,
                  const PanelLayout& layout, Lowering& lowering);

  /// False for floats that Winograd would spoil, and for integers whose sums might not be exact.
  bool are_usable() const { return (stored_ ? stored_ : importances_)->words != nullptr; }

  /// The functions below need a reference to one of these, since they find a panel by its address.
  const std::vector<Panel>& panels() const { return panels_; }
  /// All the matrices, or null if the tiling has them made while running.
  const std::byte* stored() const { return stored_ ? stored_->words.get() : nullptr; }
  /// Of the panel's first, among all the matrices.
  std::ptrdiff_t matrix_offset(const Panel& panel) const {
    return matrix_offsets_[&panel - panels_.data()];
  }
  std::ptrdiff_t matrix_stride(const Panel& panel) const {
    return point_stride_for(segments_ * column_bytes_ * panel.width);
  }
  const std::byte* filters(const Panel& panel) const { return plain_->words.get() + panel.offset; }
  /// Writes the matrices of a panel of floats. The caller has subnormal numbers flushed.
  void transform(const Panel& panel, std::byte* matrices) const {
    transform(panel, filters(panel), matrices);
  }
  const float* importances() const {
    return importances_ ? reinterpret_cast<const float*>(importances_->words.get()) : nullptr;
  }
  /// Of one column of one segment of a matrix.
  std::ptrdiff_t column_bytes() const { return column_bytes_; }
  /// Of the matrices.
  std::size_t bytes() const { return bytes_; }
  const kernels::Entry* kernel() const { return transform_.entry; }

 private:
  void prepare_floats(const Convolution& convolution, const WinogradTiling& tiling,
                      const WeightPacker& packer, WeightCache& cache);
  PackedWeights pack_int8(const Convolution& convolution, const WinogradTiling& tiling,
                          const WeightPacker& packer, Slabs& memory) const;
  void transform(const Panel& panel, const std::byte* filters, std::byte* matrices) const;

  kernels::Kernel<kernels::WinogradWeightsArgs> transform_;
  std::ptrdiff_t column_bytes_;
  std::int64_t segments_;
  std::vector<Panel> panels_;
  std::vector<std::ptrdiff_t> matrix_offsets_;
  std::ptrdiff_t bytes_ = 0;
  std::shared_ptr<const PackedWeights> importances_;
  std::shared_ptr<const PackedWeights> plain_;
  std::shared_ptr<const PackedWeights> stored_;
};

}  // namespace junco::backends::cpu
