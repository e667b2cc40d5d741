#pragma once

#include "arm_compute/core/CL/OpenCL.h"
#include "arm_compute/core/GPUTarget.h"
#include "arm_compute/detail/function.h"
#include "arm_compute/runtime/CL/CLTuner.h"

namespace arm_compute {

using CLCompileContext = detail::CompileContext;

/// Functions run on the device that the environment variable JUNCO_DEVICE names, or on the first
/// GPU.
class CLScheduler {
 public:
  static CLScheduler& get();

  /// Throws std::runtime_error, with the reason, if there is no device.
  void default_init(ICLTuner* tuner = nullptr);
  void default_init(ICLTuner* tuner, CLGEMMHeuristicsHandle*,
                    CLBackendType = CLBackendType::Native) {
    default_init(tuner);
  }
  bool is_initialised() const { return is_initialised_; }
  void set_tuner(ICLTuner*) {}
  /// Has nothing to wait for, since each `run` does.
  void sync() {}
  detail::opencl::CommandQueue& queue() { return queue_; }

 private:
  bool is_initialised_ = false;
  detail::opencl::CommandQueue queue_;
};

class CLKernelLibrary {
 public:
  static CLKernelLibrary& get();
  CLCompileContext& get_compile_context() { return context_; }

 private:
  CLCompileContext context_;
};

}  // namespace arm_compute
