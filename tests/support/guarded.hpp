#pragma once

#include "junco/tensor.hpp"

namespace junco::test {

/// Which end of a tensor touches a page that faults when it is read or written.
enum class Guard { after, before };

/// A tensor of junk, which as floats is NaN.
Tensor guarded_junk(const TensorType& type, Guard guard);

Tensor guarded_copy(const Tensor& tensor, Guard guard);

}  // namespace junco::test
