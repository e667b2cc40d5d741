#pragma once

#include "arm_compute/core/Helpers.h"

namespace arm_compute {
namespace misc {
namespace shape_calculator {

inline TensorShape compute_reduced_shape(TensorShape shape, unsigned int axis,
                                         bool keep_dims = true) {
  if (keep_dims) return shape.set(axis, 1);
  shape.remove_dimension(axis);
  return shape;
}

inline TensorShape compute_permutation_output_shape(const ITensorInfo& input,
                                                    const PermutationVector& order) {
  TensorShape shape = input.tensor_shape();
  permute(shape, order);
  return shape;
}

inline TensorShape compute_transposed_shape(const ITensorInfo& input) {
  return compute_permutation_output_shape(input, PermutationVector(1U, 0U));
}

}  // namespace shape_calculator
}  // namespace misc
}  // namespace arm_compute
