#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "armnn/TypesUtils.hpp"

// An axis, a layout or a size that does not suit throws InvalidArgumentException.

namespace armnnUtils {

armnn::TensorShape GetTensorShape(unsigned int batches, unsigned int channels, unsigned int height,
                                  unsigned int width, armnn::DataLayout layout);
armnn::TensorInfo GetTensorInfo(unsigned int batches, unsigned int channels, unsigned int height,
                                unsigned int width, armnn::DataLayout layout, armnn::DataType type);
armnn::TensorInfo GetTensorInfo(unsigned int batches, unsigned int channels, unsigned int depth,
                                unsigned int height, unsigned int width, armnn::DataLayout layout,
                                armnn::DataType type);

/// Of a Float32 tensor.
std::pair<float, float> FindMinMax(armnn::ITensorHandle* tensor);

/// Drops leading dimensions of 1, while there are more than `rank`.
armnn::TensorShape ReduceDims(const armnn::TensorShape& shape, unsigned int rank);
armnn::TensorInfo ReduceDims(const armnn::TensorInfo& info, unsigned int rank);
/// Inserts a dimension of 1, which is that axis of the result.
armnn::TensorShape ExpandDims(const armnn::TensorShape& shape, int axis);
/// Adds leading dimensions of 1, while there are fewer than `rank`.
armnn::TensorShape ExpandDimsToRank(const armnn::TensorShape& shape, unsigned int rank);
/// The dimensions that are not 1.
std::vector<unsigned int> SqueezeDims(const armnn::TensorShape& shape);

/// The product of the dimensions from `first` up to, and without, `end`.
unsigned int GetNumElementsBetween(const armnn::TensorShape& shape, unsigned int first,
                                   unsigned int end);
unsigned int GetNumElementsAfter(const armnn::TensorShape& shape, unsigned int axis);
/// A negative axis counts from the last.
unsigned int GetUnsignedAxis(unsigned int rank, int axis);

/// How many elements in a row share a scale, and the scales.
std::pair<unsigned int, std::vector<float>> GetPerAxisParams(const armnn::TensorInfo& info);

namespace detail {
std::unique_ptr<float[]> dequantized(const void* bytes, std::size_t count,
                                     const armnn::TensorInfo& info);
}

/// The real values of a tensor of integers, from its elements or its bytes.
template <class T>
std::unique_ptr<float[]> ToFloatArray(const std::vector<T>& stored, const armnn::TensorInfo& info) {
  return detail::dequantized(stored.data(), stored.size() * sizeof(T), info);
}

}  // namespace armnnUtils
