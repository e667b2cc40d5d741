#include "ops/support/indexing.hpp"

#include <cstring>
#include <span>

#include "ops/support/temporaries.hpp"

namespace junco::ops {
namespace {

/// One axis of a copy, with its strides in bytes.
struct Loop {
  std::int64_t count;
  std::int64_t from_stride;
  std::int64_t to_stride;
};

template <std::size_t size>
void copy_loops(std::span<const Loop> loops, const std::byte* from, std::byte* to) {
  const auto [count, from_stride, to_stride] = loops.front();
  if (loops.size() == 1) {
    for (std::int64_t i = 0; i < count; ++i) {
      std::memcpy(to + i * to_stride, from + i * from_stride, size);
    }
    return;
  }
  for (std::int64_t i = 0; i < count; ++i) {
    copy_loops<size>(loops.subspan(1), from + i * from_stride, to + i * to_stride);
  }
}

}  // namespace

Strides strides_of(const Shape& shape) {
  Strides strides{};
  std::int64_t stride = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

Index index_at(const Shape& shape, std::int64_t offset) {
  Index index{};
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    index[axis] = offset % shape[axis];
    offset /= shape[axis];
  }
  return index;
}

std::int64_t offset_of(const Index& index, const Strides& strides) {
  std::int64_t offset = 0;
  for (int axis = 0; axis < Shape::max_rank; ++axis) offset += index[axis] * strides[axis];
  return offset;
}

Ints offsets_of(const Shape& shape, const Strides& strides) {
  Temporaries::count(shape.elements() * sizeof(std::int64_t));
  Ints offsets(shape.elements());
  if (offsets.empty()) return offsets;
  // Each axis repeats the block of offsets that the axes inside it have made.
  std::int64_t block = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    const std::int64_t end = block * shape[axis];
    for (std::int64_t i = block; i < end; ++i) offsets[i] = offsets[i - block] + strides[axis];
    block = end;
  }
  return offsets;
}

Ints broadcast_offsets(const Shape& from, const Shape& to) {
  const Strides dense = strides_of(from);
  Strides strides{};
  for (int axis = 0; axis < from.rank(); ++axis) {
    if (from[axis] != 1) strides[axis + to.rank() - from.rank()] = dense[axis];
  }
  return offsets_of(to, strides);
}

void copy_strided(const Shape& shape, std::size_t size, const void* from,
                  const Strides& from_strides, void* to, const Strides& to_strides) {
  if (shape.elements() == 0) return;
  const auto bytes = static_cast<std::int64_t>(size);
  std::vector<Loop> loops;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == 1) continue;
    loops.push_back({shape[axis], from_strides[axis] * bytes, to_strides[axis] * bytes});
  }
  if (loops.empty()) loops.push_back({1, 0, 0});

  const auto* source = static_cast<const std::byte*>(from);
  auto* target = static_cast<std::byte*>(to);
  switch (size) {
    case 1: return copy_loops<1>(loops, source, target);
    case 2: return copy_loops<2>(loops, source, target);
    case 4: return copy_loops<4>(loops, source, target);
    default: return copy_loops<8>(loops, source, target);
  }
}

void copy_into(const Tensor& part, const Tensor& whole, const Index& corner) {
  if (part.elements() == 0) return;
  const std::size_t size = size_of(whole.dtype());
  const Strides strides = strides_of(whole.shape());
  auto* first = static_cast<std::byte*>(whole.mutable_data()) + offset_of(corner, strides) * size;
  copy_strided(part.shape(), size, part.data(), strides_of(part.shape()), first, strides);
}

Lines lines_along(const Shape& shape, int axis) {
  const Strides strides = strides_of(shape);
  Shape others = shape;
  others[axis] = 1;
  return {offsets_of(others, strides), shape[axis], strides[axis]};
}

}  // namespace junco::ops
