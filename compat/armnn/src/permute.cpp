#include "armnnUtils/Permute.hpp"

#include "armnn/src/types.hpp"
#include "armnnUtils/Transpose.hpp"
#include "junco/function.hpp"

namespace armnnUtils {

using armnn::PermutationVector;
using armnn::TensorInfo;
using armnn::TensorShape;
using armnn::detail::inverse;

TensorShape TransposeTensorShape(const TensorShape& source, const PermutationVector& mappings) {
  armnn::detail::check(source.GetNumDimensions() == mappings.GetSize(),
                       "a shape of {} dimensions cannot take {} mappings",
                       source.GetNumDimensions(), mappings.GetSize());
  TensorShape result = source;
  for (unsigned int i = 0; i < mappings.GetSize(); ++i) result[i] = source[mappings[i]];
  return result;
}

TensorInfo TransposeTensorShape(const TensorInfo& source, const PermutationVector& mappings) {
  TensorInfo result = source;
  result.SetShape(TransposeTensorShape(source.GetShape(), mappings));
  if (const auto axis = source.GetQuantizationDim()) {
    result.SetQuantizationDim(inverse(mappings)[axis.value()]);
  }
  return result;
}

void Transpose(const TensorShape& source_shape, const PermutationVector& mappings,
               const void* source, void* destination, std::size_t element_bytes) {
  // Each element is a further axis of bytes, so any size and any alignment will do.
  const auto bytes_of = [&](const TensorShape& shape) {
    junco::TensorType type = {junco::DType::u8};
    for (unsigned int i = 0; i < shape.GetNumDimensions(); ++i) type.shape.push_back(shape[i]);
    type.shape.push_back(static_cast<std::int64_t>(element_bytes));
    return type;
  };
  armnn::detail::check(source != nullptr && destination != nullptr && source != destination,
                       "a permutation needs a source and another destination");
  const auto from = junco::Tensor::view(bytes_of(source_shape), source);
  const auto to =
      junco::Tensor::view(bytes_of(TransposeTensorShape(source_shape, mappings)), destination);
  junco::Transpose transpose = {{mappings.begin(), mappings.end()}};
  transpose.order.push_back(mappings.GetSize());
  junco::Function(transpose, {from.type()}, {.threads = 1}).run({from}, {to});
}

TensorShape Permuted(const TensorShape& source, const PermutationVector& mappings) {
  return TransposeTensorShape(source, inverse(mappings));
}

TensorInfo Permuted(const TensorInfo& source, const PermutationVector& mappings) {
  return TransposeTensorShape(source, inverse(mappings));
}

void Permute(const TensorShape& destination_shape, const PermutationVector& mappings,
             const void* source, void* destination, std::size_t element_bytes) {
  Transpose(TransposeTensorShape(destination_shape, mappings), inverse(mappings), source,
            destination, element_bytes);
}

}  // namespace armnnUtils
