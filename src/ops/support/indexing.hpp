#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "junco/op.hpp"
#include "junco/tensor.hpp"

// Walking static shapes. Strides and offsets count elements, and the order is row-major.

namespace junco::ops {

/// A number for each axis, zero past the rank.
using Index = std::array<std::int64_t, Shape::max_rank>;
using Strides = Index;

/// The strides of a dense tensor.
Strides strides_of(const Shape& shape);

/// The index of the element at `offset` in a dense tensor.
Index index_at(const Shape& shape, std::int64_t offset);

std::int64_t offset_of(const Index& index, const Strides& strides);

/// The offset of each index of `shape`.
Ints offsets_of(const Shape& shape, const Strides& strides);

/// For each element of shape `to`, its offset in a dense tensor of shape `from` that is broadcast.
Ints broadcast_offsets(const Shape& from, const Shape& to);

/// Copies an element of `size` bytes (1, 2, 4 or 8) for each index of `shape`.
void copy_strided(const Shape& shape, std::size_t size, const void* from,
                  const Strides& from_strides, void* to, const Strides& to_strides);

/// Copies a dense tensor into a larger one, where its first element gets the index `corner`.
void copy_into(const Tensor& part, const Tensor& whole, const Index& corner);

/// The dense form of `values`, when read with `strides`.
template <class T>
std::vector<T> rearrange(const std::vector<T>& values, const Shape& shape, const Strides& strides) {
  std::vector<T> dense(shape.elements());
  copy_strided(shape, sizeof(T), values.data(), strides, dense.data(), strides_of(shape));
  return dense;
}

/// The runs of elements along one axis: element `k` of each lies at `start + k * stride`.
struct Lines {
  Ints starts;
  std::int64_t length;
  std::int64_t stride;
};

Lines lines_along(const Shape& shape, int axis);

}  // namespace junco::ops
