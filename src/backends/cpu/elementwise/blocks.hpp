#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "backends/cpu/copy/nest.hpp"
#include "backends/cpu/elementwise/chain.hpp"

namespace junco::backends::cpu {

/// A loop for each axis of `shape`, over dense tensors that broadcast to it. A null type stays put.
std::vector<StridedLoop> broadcast_loops(const Shape& shape,
                                         const std::array<const TensorType*, 3>& types);

/// How a source lies under the blocks. Its strides are the first of each Offsets.
struct Layout {
  Nest sweeps;                  ///< a sweep of blocks for each of its elements
  std::ptrdiff_t block_stride;  ///< within a sweep
  Nest block;                   ///< along a row of which the source is either dense or one element

  bool is_dense() const;
  /// Whether every block reads the same elements.
  bool is_fixed() const;
};

/// Cuts the result of a broadcast into blocks of consecutive elements. Each is some iterations of
/// one loop, with all of the loops inside it, so a source lies the same way in every block.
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
  std::size_t cut_;
  std::int64_t iterations_;
  std::int64_t iteration_elements_ = 1;
  std::int64_t sweeps_ = 1;
  std::int64_t per_sweep_;
};

}  // namespace junco::backends::cpu
