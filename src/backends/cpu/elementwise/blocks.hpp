#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "backends/cpu/copy/nest.hpp"
#include "backends/cpu/elementwise/chain.hpp"

// Elementwise kernels take only dense arrays of one length, but a chain's sources may broadcast. So
// the result is cut into *blocks* of consecutive elements, small enough for the first cache, and a
// source that is not dense under a block is written out in scratch.
//
// Take a result of [2, 1000, 3], and blocks of at most 1024 elements. The inner axis fits in a
// block and the middle one does not, so the middle one is cut. One pass along it is a *sweep*.
// There are 2 sweeps, each with blocks of 256, 256, 256 and 232 pixels of 3 elements.
//
//   source         under a block                    the next block   the next sweep
//   [2, 1000, 3]   dense, and read in place         768 further on   3000 further on
//   [1, 1000, 1]   256 elements, each three times   256 further on   starts again
//   [3]            3 elements, 256 times over       the same         the same
//
// A block is always some iterations of the cut axis, with the whole of every axis inside it. So a
// source has the same pattern under every block, and only its start differs.

namespace junco::backends::cpu {

/// A loop for each axis of `shape`, with the strides of dense tensors that broadcast to it. The
/// strides of a null type are 0.
std::vector<StridedLoop> broadcast_loops(const Shape& shape,
                                         const std::array<const TensorType*, 3>& types);

/// Where a source's elements are, for each block. Its strides are the first of each Offsets.
struct Layout {
  Nest sweeps;                  ///< from one sweep to the next
  std::ptrdiff_t block_stride;  ///< from one block of a sweep to the next
  Nest block;  ///< within a block. Along a row, the source is either dense or one element.

  bool is_dense() const;
  /// Whether every block reads the same elements.
  bool is_fixed() const;
};

class Blocks {
 public:
  Blocks(const Ints& extents, const std::vector<Source>& sources, std::int64_t most_elements);

  std::int64_t count() const { return sweeps_ * per_sweep_; }
  std::int64_t per_sweep() const { return per_sweep_; }
  /// The elements of a block that is not the last of its sweep.
  std::int64_t size() const { return iterations_ * iteration_elements_; }
  std::int64_t sweep_size() const { return axes_[cut_].extent * iteration_elements_; }

  Layout layout_of(std::size_t source, std::ptrdiff_t element_bytes) const;

 private:
  struct Axis {
    std::int64_t extent;
    std::uint64_t sources;  // a bit for each that varies along it
  };

  std::vector<Axis> axes_ = {{1, 0}};
  std::size_t cut_;          // the axis that blocks are cut along
  std::int64_t iterations_;  // of that axis, in a block
  std::int64_t iteration_elements_ = 1;
  std::int64_t sweeps_ = 1;
  std::int64_t per_sweep_;
};

}  // namespace junco::backends::cpu
