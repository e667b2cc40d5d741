#pragma once

#include "backends/cpu/product/convolution.hpp"
#include "kernels/winograd.hpp"

namespace junco::backends::cpu {

/// How one set of the transforms of kernels/winograd.hpp covers a convolution, and what that costs.
class WinogradTiling {
 public:
  WinogradTiling(const Convolution& convolution, const kernels::WinogradDescriptor& transforms,
                 std::int64_t lanes);

  /// The convolution's plane, with a filter of one axis turned to run along `x`.
  static Plane oriented(Plane plane);

  /// On one thread.
  double cycles() const { return cycles_in(least_blocks(), 1); }

  std::int64_t points_across() const {
    return is_segmented() ? kernels::winograd_segment_points : width + plane.x.size - 1;
  }
  std::int64_t points() const { return (height + plane.y.size - 1) * points_across(); }
  /// Of one tile and one pair of channels: one for each point, unless the filter has segments.
  std::int64_t products() const {
    return is_segmented() ? kernels::winograd_segmented_products(static_cast<int>(plane.x.size))
                          : points();
  }
  std::int64_t segments() const { return ceil_div(products(), points()); }
  std::int64_t tiles_down() const { return tiles_along(plane.y, height); }
  std::int64_t tiles_across() const { return tiles_along(plane.x, width); }
  std::int64_t tiles() const { return images_ * tiles_down() * tiles_across(); }
  /// Whether the transformed weights are too many for the level 2 cache.
  bool has_distant_weights() const;

  /// Whether the weights are transformed again in each run, as those of a large filter along a
  /// sequence of open length are. Keeping them would treble the layer's memory, and this way every
  /// length needs only the plain panels.
  bool transforms_in_each_run() const;

  /// A task is a block of tiles, which meets each panel of its share of the weights in turn.
  struct Tasks {
    Split blocks;
    Split shares;
    bool is_parallel;
  };
  Tasks share_out(std::int64_t panels, std::int64_t gemm_rows, int threads) const;

  kernels::WinogradDescriptor descriptor;
  Plane plane;  ///< as `oriented` gives it
  // Of a tile of the output.
  std::int64_t height;
  std::int64_t width;

 private:
  bool is_segmented() const { return descriptor.is_segmented; }
  static std::int64_t tiles_along(const ops::WindowAxis& axis, std::int64_t outputs) {
    return ceil_div(axis.output, outputs * axis.dilation) * axis.dilation;
  }
  /// Of a matrix of weights for each of `matrices` products.
  double weight_vectors(std::int64_t matrices) const;
  double weight_bytes() const;
  double fetch_cycles() const;
  /// Of all the tasks together.
  double cycles_in(std::int64_t blocks, std::int64_t shares) const;
  std::int64_t cached_tiles() const;
  std::int64_t least_blocks() const;

  std::int64_t images_;
  std::int64_t input_words_;
  std::int64_t input_vectors_;
  std::int64_t output_vectors_;
  std::int64_t lanes_;
  bool has_open_length_;
};

}  // namespace junco::backends::cpu
