#pragma once

#include "arm_compute/detail/function.h"

namespace arm_compute {

using CLCompileContext = detail::CompileContext;

enum class CLTunerMode { EXHAUSTIVE, NORMAL, RAPID };

/// Has no effect: Junco tunes by itself, and keeps what it finds on disk.
class CLTuner {
 public:
  CLTuner(bool /*tunes_new_kernels*/ = true) {}
  void set_tune_new_kernels(bool) {}
  void set_tuner_mode(CLTunerMode) {}
};
using ICLTuner = CLTuner;

/// Functions run on the device that the environment variable JUNCO_DEVICE names, or on the first
/// GPU.
class CLScheduler {
 public:
  static CLScheduler& get();

  /// Throws std::runtime_error, with the reason, if there is no device.
  void default_init(ICLTuner* tuner = nullptr);
  bool is_initialised() const { return is_initialised_; }
  /// Has nothing to wait for, since each `run` does.
  void sync() {}

 private:
  bool is_initialised_ = false;
};

class CLKernelLibrary {
 public:
  static CLKernelLibrary& get();
  CLCompileContext& get_compile_context() { return context_; }

 private:
  CLCompileContext context_;
};

bool opencl_is_available();

}  // namespace arm_compute
