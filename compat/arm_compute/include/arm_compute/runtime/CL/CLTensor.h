#pragma once

#include "arm_compute/runtime/Tensor.h"

// A CL tensor's elements stay in the host's memory between runs. A function sends its inputs to the
// device and has its results back before `run` returns, so mapping has nothing to do.

namespace arm_compute {

class ICLTensor : public Tensor {
 public:
  void map(bool /*blocking*/ = true) {}
  void unmap() {}
};

class CLTensor : public ICLTensor {};

class CLSubTensor : public SubTensor {
 public:
  using SubTensor::SubTensor;
  void map(bool /*blocking*/ = true) {}
  void unmap() {}
};

using CLImage = CLTensor;
using ICLImage = ICLTensor;
using CLTensorAllocator = TensorAllocator;
using CLBufferAllocator = Allocator;

}  // namespace arm_compute
