#include "backends/cpu/elementwise/blocks.hpp"

#include <numeric>

#include "core/arithmetic.hpp"

namespace junco::backends::cpu {
namespace {

// A block of a multiple of this many elements is whole vectors of any type.
constexpr std::int64_t whole_vectors = 64;

/// At most `most`. The blocks come out about equal, and as whole vectors where that is possible.
std::int64_t iterations_of_a_block(std::int64_t extent, std::int64_t most,
                                   std::int64_t iteration_elements) {
  if (extent <= most) return extent;
  const std::int64_t granule = whole_vectors / std::gcd(iteration_elements, whole_vectors);
  if (most < granule) return most;
  return round_up(ceil_div(extent, ceil_div(extent, most / granule * granule)), granule);
}

}  // namespace

std::vector<StridedLoop> broadcast_loops(const Shape& shape,
                                         const std::array<const TensorType*, 3>& types) {
  std::vector<StridedLoop> loops;
  for (const std::int64_t extent : shape) loops.push_back({extent, {}});
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (types[i] == nullptr) continue;
    const std::vector<std::ptrdiff_t> strides = strides_of(*types[i]);
    const Shape& own = types[i]->shape;
    for (int axis = 0; axis < own.rank(); ++axis) {
      if (own[axis] != 1) loops[axis + shape.rank() - own.rank()].strides[i] = strides[axis];
    }
  }
  return loops;
}

bool Layout::is_dense() const {
  return std::ranges::all_of(block.loops(), [](const StridedLoop& loop) {
    return loop.extent == 1 || loop.strides[0] != 0;
  });
}

bool Layout::is_fixed() const {
  return block_stride == 0 && std::ranges::all_of(sweeps.loops(), [](const StridedLoop& loop) {
           return loop.strides[0] == 0;
         });
}

Blocks::Blocks(const Ints& extents, const std::vector<Source>& sources,
               std::int64_t most_elements) {
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    std::uint64_t varying = 0;
    for (std::size_t i = 0; i < sources.size(); ++i) varying |= (sources[i].axes >> axis & 1) << i;
    if (axis == 0 || varying == axes_.back().sources) {
      axes_.back() = {axes_.back().extent * extents[axis], varying};
    } else {
      axes_.push_back({extents[axis], varying});
    }
  }
  cut_ = axes_.size() - 1;
  while (cut_ > 0 && axes_[cut_].extent <= most_elements / iteration_elements_) {
    iteration_elements_ *= axes_[cut_--].extent;
  }
  for (std::size_t axis = 0; axis < cut_; ++axis) sweeps_ *= axes_[axis].extent;
  iterations_ = iterations_of_a_block(axes_[cut_].extent, most_elements / iteration_elements_,
                                      iteration_elements_);
  per_sweep_ = ceil_div(axes_[cut_].extent, iterations_);
}

Layout Blocks::layout_of(std::size_t source, std::ptrdiff_t element_bytes) const {
  std::vector<StridedLoop> loops(axes_.size());
  std::ptrdiff_t stride = element_bytes;
  for (std::size_t axis = axes_.size(); axis-- > 0;) {
    const bool varies = (axes_[axis].sources >> source & 1) != 0;
    loops[axis] = {axes_[axis].extent, {varies ? stride : 0}};
    if (varies) stride *= axes_[axis].extent;
  }
  const auto cut = loops.begin() + static_cast<std::ptrdiff_t>(cut_);
  cut->extent = iterations_;
  return {Nest({loops.begin(), cut}), per_sweep_ > 1 ? iterations_ * cut->strides[0] : 0,
          Nest({cut, loops.end()})};
}

}  // namespace junco::backends::cpu
