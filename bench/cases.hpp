#pragma once

#include <string>
#include <vector>

#include "junco/junco.hpp"

namespace junco::bench {

/// One operator on operands of these types, and then these constants.
struct Case {
  std::string name;
  Op op;
  std::vector<Tensor> inputs;
  std::vector<Tensor> constants = {};
  /// The multiply-adds in each element of the result; 0 for a case that memory limits.
  std::int64_t depth = 0;
};

/// Floats in [-1, 1], or quantized bytes of about that range.
Tensor random_tensor(DType dtype, const Shape& shape);

/// `count` different indices into the first `rank` axes of a tensor whose extents are all `side`.
Tensor random_indices(std::int64_t count, int rank, std::int64_t side);

std::vector<Case> all_cases();

/// Each family of the compute library on 16 elements, where the call is the cost.
std::vector<Case> small_cases();

}  // namespace junco::bench
