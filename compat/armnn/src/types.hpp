#pragma once

#include <optional>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "armnn/Tensor.hpp"
#include "junco/tensor.hpp"

// Between Arm NN's descriptions of tensors and Junco's.

namespace armnn::detail {

template <class Thrown = InvalidArgumentException, class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  throw Thrown(fmt::format(message, std::forward<Arguments>(arguments)...));
}

template <class Thrown = InvalidArgumentException, class... Arguments>
void check(bool holds, fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  if (!holds) fail<Thrown>(message, std::forward<Arguments>(arguments)...);
}

/// A scalar has rank 0. A default-constructed shape has no rank.
junco::Shape to_junco(const TensorShape& shape);
/// For a tensor that a program gives, where a default-constructed shape means that it is empty.
junco::Shape shape_in_memory(const TensorShape& shape);
/// Rank 0 becomes one dimension of size 1. Outer dimensions merge until the rank is within bounds.
TensorShape to_armnn(const junco::Shape& shape);

PermutationVector inverse(const PermutationVector& mappings);

junco::DType storage_of(DataType type);
/// A scale of 0, which older programs leave where it does not matter, counts as 1. The scale of a
/// 32-bit integer is dropped. For a negative scale, this describes the bits once they are `turned`.
junco::Encoding encoding_of(const TensorInfo& info);
junco::TensorType to_junco(const TensorInfo& info);
/// Empty for a type that Arm NN lacks. Plain integers of 8 and 16 bits get a scale of 1.
std::optional<TensorInfo> to_armnn(const junco::TensorType& type);

}  // namespace armnn::detail
