#pragma once

#include <cstddef>

#include "armnn/Tensor.hpp"

// Dimension i of the source becomes dimension `mappings[i]`.

namespace armnnUtils {

armnn::TensorShape Permuted(const armnn::TensorShape& source,
                            const armnn::PermutationVector& mappings);
armnn::TensorInfo Permuted(const armnn::TensorInfo& source,
                           const armnn::PermutationVector& mappings);
void Permute(const armnn::TensorShape& destination_shape, const armnn::PermutationVector& mappings,
             const void* source, void* destination, std::size_t element_bytes);

}  // namespace armnnUtils
