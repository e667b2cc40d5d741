#pragma once

#include <cstddef>

#include "armnn/Tensor.hpp"

// Dimension `mappings[i]` of the source becomes dimension i.

namespace armnnUtils {

armnn::TensorShape TransposeTensorShape(const armnn::TensorShape& source,
                                        const armnn::PermutationVector& mappings);
armnn::TensorInfo TransposeTensorShape(const armnn::TensorInfo& source,
                                       const armnn::PermutationVector& mappings);
void Transpose(const armnn::TensorShape& source_shape, const armnn::PermutationVector& mappings,
               const void* source, void* destination, std::size_t element_bytes);

}  // namespace armnnUtils
