#pragma once

#include <cstdint>
#include <span>

#include "junco/tensor.hpp"

// Files store some constants in less room than a tensor takes. These functions throw BadInput for
// one that does not fit its description.

namespace junco::formats {

/// The tensor that a sparse one with `stored` values expands into. Throws Unsupported if it is so
/// much larger that a small file could use up the memory.
Tensor zeros_for_sparse(const TensorType& type, std::int64_t stored);

/// Copies each of `values` to its place among the elements of `dense`, which has their dtype.
void place_values(const Tensor& values, std::span<const std::int64_t> places, const Tensor& dense);

}  // namespace junco::formats
