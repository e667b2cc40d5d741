#pragma once

#include <cstdint>

#include "junco/op.hpp"
#include "junco/tensor.hpp"

namespace junco::ops {

/// What both scatters come down to. The result is a list of slices of `width` elements, and each of
/// `count` updates names one of them with `depth` indices.
struct Scatter {
  Combine combine;
  OutOfRange out_of_range;
  bool negative_from_end;
  bool onto_zeros;
  Shape result;
  /// The indices address the axes from this one on.
  int first_axis;
  int depth;
  /// For ScatterElements, the updates' shape: their places give the other axes. Else a scalar.
  Shape places;
  std::int64_t count;
  std::int64_t width;

  std::int64_t slices() const { return result.elements() / width; }
};

/// For static shapes that `infer` accepts, and a result with elements.
Scatter scatter_of(const ScatterNd& op, const Shape& indices, const Shape& result);
Scatter scatter_of(const ScatterElements& op, const Shape& indices, const Shape& result);

/// Throws the BadInput of both scatters. `position` counts in the flattened indices, of that shape.
[[noreturn]] void refuse_scatter_index(const Scatter& scatter, const Shape& indices,
                                       std::int64_t position, std::int64_t index);

/// The slice that each update goes to, or -1 if it is skipped. Throws BadInput for the first index
/// that is refused.
Ints targets_of(const Scatter& scatter, const Tensor& indices);

}  // namespace junco::ops
