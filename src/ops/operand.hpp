#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "junco/op.hpp"
#include "junco/tensor.hpp"

namespace junco::ops {

/// What is known of an operand before running.
struct Operand {
  const TensorType* type = nullptr;  ///< null for an optional operand that is left out
  const Tensor* value = nullptr;     ///< null unless the elements are known
};

using Operands = std::span<const Operand>;
using Types = std::vector<TensorType>;
/// Operands or results with their elements. An operand that is left out converts to false.
using Tensors = std::span<const Tensor>;

inline bool has(Operands operands, std::size_t index) {
  return index < operands.size() && operands[index].type != nullptr;
}

inline bool has(Tensors tensors, std::size_t index) {
  return index < tensors.size() && tensors[index];
}

inline std::vector<Operand> operands_of(Tensors tensors) {
  std::vector<Operand> operands;
  for (const Tensor& tensor : tensors) {
    operands.push_back(tensor ? Operand{&tensor.type(), &tensor} : Operand{});
  }
  return operands;
}

template <class... Ts>
bool is_one_of(const Op& op) {
  return ((op.as<Ts>() != nullptr) || ...);
}

}  // namespace junco::ops
