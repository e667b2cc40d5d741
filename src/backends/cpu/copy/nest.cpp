#include "backends/cpu/copy/nest.hpp"

namespace junco::backends::cpu {
namespace {

bool runs_on(const StridedLoop& outer, const StridedLoop& inner) {
  return std::ranges::equal(outer.strides, inner.strides, [&](std::ptrdiff_t a, std::ptrdiff_t b) {
    return a == b * inner.extent;
  });
}

}  // namespace

std::vector<std::ptrdiff_t> strides_of(const TensorType& type) {
  std::vector<std::ptrdiff_t> strides(type.shape.rank());
  auto stride = static_cast<std::ptrdiff_t>(size_of(type.dtype));
  for (int axis = type.shape.rank() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= type.shape[axis];
  }
  return strides;
}

Nest::Nest(const std::vector<StridedLoop>& loops) {
  for (const StridedLoop& loop : loops) {
    elements_ *= loop.extent;
    if (loop.extent == 1) continue;
    if (!loops_.empty() && runs_on(loops_.back(), loop)) {
      loops_.back() = {loops_.back().extent * loop.extent, loop.strides};
    } else {
      loops_.push_back(loop);
    }
  }
  while (loops_.size() < 2) loops_.insert(loops_.begin(), {1, {}});
}

Offsets Nest::offsets_of(std::int64_t element) const {
  Offsets offsets{};
  for (auto loop = loops_.rbegin(); element > 0; ++loop) {
    const std::int64_t index = element % loop->extent;
    for (std::size_t i = 0; i < offsets.size(); ++i) offsets[i] += index * loop->strides[i];
    element /= loop->extent;
  }
  return offsets;
}

}  // namespace junco::backends::cpu
