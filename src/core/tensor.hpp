#pragma once

#include "junco/tensor.hpp"

namespace junco {

/// A tensor for a result that is about to be written in full.
Tensor uninitialized_tensor(TensorType type);

/// Stands for a tensor where only its type will be read.
Tensor tensor_without_elements(TensorType type);

}  // namespace junco
