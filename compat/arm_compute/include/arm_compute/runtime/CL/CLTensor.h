#pragma once

#include "arm_compute/core/CL/OpenCL.h"
#include "arm_compute/runtime/Tensor.h"

// A CL tensor's elements stay in the host's memory between runs. A function sends its inputs to the
// device and has its results back before `run` returns, so mapping has nothing to do.

namespace arm_compute {

using CLTensorAllocator = TensorAllocator;
using CLBufferAllocator = Allocator;

class ICLTensor : public ITensor {
 public:
  void map(bool /*blocking*/ = true) {}
  void map(detail::opencl::CommandQueue&, bool /*blocking*/ = true) {}
  void unmap() {}
  void unmap(detail::opencl::CommandQueue&) {}
};

class CLTensor : public ICLTensor, public IMemoryManageable {
 public:
  CLTensor(IRuntimeContext* = nullptr) {}

  CLTensorAllocator* allocator() { return &allocator_; }
  TensorInfo* info() const override { return &allocator_.info(); }
  TensorInfo* info() override { return &allocator_.info(); }
  uint8_t* buffer() const override { return allocator_.data(); }
  size_t capacity() const override { return allocator_.capacity(); }
  void associate_memory_group(IMemoryGroup* group) override {
    allocator_.set_associated_memory_group(group);
  }

 private:
  mutable CLTensorAllocator allocator_;
};

class CLSubTensor : public ICLTensor {
 public:
  CLSubTensor() = default;
  CLSubTensor(ICLTensor* parent, const TensorShape& shape, const Coordinates& origin,
              bool extend_parent = false)
      : part_(parent, shape, origin, extend_parent) {}

  ICLTensor* parent() { return static_cast<ICLTensor*>(part_.parent()); }
  ITensorInfo* info() const override { return part_.info(); }
  ITensorInfo* info() override { return part_.info(); }
  uint8_t* buffer() const override { return part_.buffer(); }
  size_t capacity() const override { return part_.capacity(); }

 private:
  SubTensor part_;
};

using CLImage = CLTensor;
using ICLImage = ICLTensor;

}  // namespace arm_compute
