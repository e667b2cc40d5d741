#pragma once

#include "backends/cpu/product/gemm/tiles.hpp"
#include "kernels/gemm_stream.hpp"

// A few rows by large weights take as long as the weights take to arrive from memory. So the widest
// panels of such weights, which are nearly all, go to kernels that fetch ahead, and are *narrow*
// where that loses nothing: float32 is stored in 16 bits, and 16-bit integers in 8. No result
// changes by a bit.

namespace junco::backends::cpu {

/// Whether a product with these packed weights is one to stream.
bool is_worth_streaming(const Convolution& convolution, const WeightPacker& packer,
                        const Lowering& lowering);

/// For a direct GEMM. It allows large weights to be narrow.
WeightPacker gemm_packer(const Convolution& convolution, Runs runs, const Tiles& tiles,
                         const Lowering& lowering);

/// Multiplies by the widest panels of large weights.
class PanelStream {
 public:
  /// Takes no panel.
  PanelStream() = default;
  PanelStream(const Tiles& tiles, const WeightPacker& packer, const Lowering& lowering);

  bool takes(const Panel& panel) const { return kernel_ && panel.width == width_; }
  const kernels::Entry* kernel() const { return kernel_.entry; }
  /// For calls with up to so many rows.
  std::size_t scratch_bytes(std::int64_t rows) const {
    return widens_first(rows) ? 2 * narrow_bytes_ : 0;
  }

  void operator()(const kernels::GemmStreamArgs& args, std::byte* scratch) const;

 private:
  /// Whether to widen a panel once, into scratch, and not again in every tile.
  bool widens_first(std::int64_t rows) const {
    return narrow_bytes_ > 0 && rows >= cost::gemm::least_rows_to_widen_first;
  }

  kernels::Kernel<kernels::GemmStreamArgs> kernel_;
  std::int64_t width_ = 0;
  // These are only for widening first.
  std::ptrdiff_t narrow_bytes_ = 0;
  Tiles::Kernel plain_;
  kernels::Kernel<kernels::ConvertArgs> widen_floats_;
  kernels::Kernel<kernels::PackInputArgs> widen_bytes_;
};

}  // namespace junco::backends::cpu
