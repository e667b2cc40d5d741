#pragma once

#include "junco/tensor.hpp"

namespace junco {

/// A tensor for a result that is about to be written in full.
Tensor uninitialized_tensor(TensorType type);

}  // namespace junco
