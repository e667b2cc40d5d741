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
bool are_compatible(const Shape& a, const Shape& b);

/// Throws BadInput if the size overflows, or the quantization does not fit the dtype or the shape.
void validate(const TensorType& type);

}  // namespace junco
