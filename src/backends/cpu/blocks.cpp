#include "backends/cpu/blocks.hpp"

#include <numeric>

#include "core/arithmetic.hpp"

namespace junco::backends::cpu {
namespace {

// A block of a multiple of this many elements is whole vectors of any type.
constexpr std::int64_t whole_vectors = 64;

/// Up to `most` turns, that share the extent about evenly and make whole vectors if they can.
std::int64_t turns_of_a_block(std::int64_t extent, std::int64_t most, std::int64_t turn_elements) {
  if (extent <= most) return extent;
  const std::int64_t granule = whole_vectors / std::gcd(turn_elements, whole_vectors);
  if (most < granule) return most;
  return round_up(ceil_div(extent, ceil_div(extent, most / granule * granule)), granule);
}

}  // namespace

std::vector<Loop> broadcast_loops(const Shape& shape,
                                  const std::array<const TensorType*, 3>& types) {
  std::vector<Loop> loops;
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

Blocks::Blocks(const std::array<const TensorType*, 3>& types, std::int64_t most_elements) {
  const Nest nest(broadcast_loops(types[0]->shape, types));
  const auto& loops = nest.loops();
  auto cut = loops.end() - 1;
  while (cut != loops.begin() && cut->extent <= most_elements / turn_elements_) {
    turn_elements_ *= (cut--)->extent;
  }
  outer_ = Nest({loops.begin(), cut});
  cut_ = *cut;
  turns_ = turns_of_a_block(cut_.extent, most_elements / turn_elements_, turn_elements_);
  per_line_ = ceil_div(cut_.extent, turns_);
  inner_.assign(cut, loops.end());
  inner_.front().extent = turns_;
}

bool Blocks::is_dense(std::size_t tensor) const {
  return std::ranges::all_of(
      inner_, [&](const Loop& loop) { return loop.extent == 1 || loop.strides[tensor] != 0; });
}

std::vector<std::int32_t> Blocks::row_offsets(std::size_t tensor) const {
  const Nest rows({inner_.begin(), inner_.end() - 1});
  std::vector<std::int32_t> offsets(rows.elements());
  for (std::int64_t row = 0; row < rows.elements(); ++row) {
    offsets[row] = static_cast<std::int32_t>(rows.offsets_of(row)[tensor]);
  }
  return offsets;
}

}  // namespace junco::backends::cpu
