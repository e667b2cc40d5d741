#pragma once

#include "junco/type.hpp"

namespace junco {

inline TensorType with_shape(const Encoding& encoding, const Shape& shape) {
  return {encoding.dtype, shape, encoding.quantization};
}

/// Whether one scale serves the whole tensor.
inline bool is_per_tensor(const Quantization& quantization) {
  return quantization && !quantization.axis();
}

/// Whether some static shape could be both `a` and `b`.
inline bool are_compatible(const Shape& a, const Shape& b) {
  if (a.rank() != b.rank()) return !a.has_rank() || !b.has_rank();
  for (int axis = 0; axis < a.rank(); ++axis) {
    if (a[axis] != b[axis] && a[axis] != Shape::unknown && b[axis] != Shape::unknown) return false;
  }
  return true;
}

/// Throws BadInput if the size overflows, or the quantization does not fit the dtype or the shape.
void validate(const TensorType& type);

/// Throws Unsupported above `Shape::max_rank`.
void check_rank(std::int64_t rank);

}  // namespace junco
