#pragma once

#include <memory>

#include "arm_compute/core/TensorInfo.h"
#include "arm_compute/runtime/Memory.h"
#include "arm_compute/runtime/Scheduler.h"

namespace arm_compute {
namespace experimental {

enum class MemoryType { CPU, CL };

/// Like a function, but it keeps no tensors. Each call brings them in a pack.
class IOperator {
 public:
  virtual ~IOperator() = default;
  virtual void run(ITensorPack& tensors) = 0;
  /// Reads the constant weights. The first `run` does so otherwise.
  virtual void prepare(ITensorPack& constants) = 0;
  /// The memory that a pack must bring besides the operands.
  virtual MemoryRequirements workspace() const = 0;
  /// The same for tensors of dynamic shapes.
  virtual const MemoryRequirements& workspace_dynamic(const ITensorPack&) const {
    static const MemoryRequirements none;
    return none;
  }
};

/// An operator that runs one kernel of the program's own, which its `configure` sets.
class INEOperator : public IOperator {
 public:
  INEOperator(IRuntimeContext* context = nullptr) : _ctx(context) {}

  void run(ITensorPack& tensors) override {
    ARM_COMPUTE_ERROR_ON_UNCONFIGURED_KERNEL(_kernel.get());
    run(tensors, _kernel->window());
  }
  void prepare(ITensorPack&) override {}
  MemoryRequirements workspace() const override { return _workspace; }

 protected:
  void run(ITensorPack& tensors, const Window& window) {
    detail::scheduler_of(_ctx).schedule_op(_kernel.get(), Window::DimY, window, tensors);
  }

  std::unique_ptr<INEKernel> _kernel;
  IRuntimeContext* _ctx;
  MemoryRequirements _workspace;
};

/// A description and a memory, which both stay the caller's.
class OperatorTensor : public ITensor {
 public:
  OperatorTensor(ITensorInfo* info, IMemory* memory) : info_(info), memory_(memory) {}

  ITensorInfo* info() const override { return info_; }
  ITensorInfo* info() override { return info_; }
  uint8_t* buffer() const override {
    return region() != nullptr ? static_cast<uint8_t*>(region()->buffer()) : nullptr;
  }
  size_t capacity() const override { return region() != nullptr ? region()->size() : 0; }

 private:
  IMemoryRegion* region() const { return memory_ != nullptr ? memory_->region() : nullptr; }

  ITensorInfo* info_;
  IMemory* memory_;
};

}  // namespace experimental
}  // namespace arm_compute
