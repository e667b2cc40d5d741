#pragma once

#include <string>

#include "arm_compute/core/CPP/CPPTypes.h"
#include "arm_compute/core/IKernel.h"
#include "arm_compute/core/experimental/Types.h"

namespace arm_compute {

/// A kernel of the program's own. A scheduler calls one of its three ways to run, each time with a
/// part of the window.
class ICPPKernel : public IKernel {
 public:
  enum : size_t { default_mws = 1 };

  virtual const char* name() const = 0;

  virtual void run(const Window&, const ThreadInfo&) {
    ARM_COMPUTE_ERROR(std::string(name()) + " has no run, so schedule it with a pack of tensors");
  }
  /// For a window that is cut along X and Y. In both, the locator starts at this part's index and
  /// ends at the number of parts.
  virtual void run_nd(const Window& window, const ThreadInfo& thread, const Window& /*locator*/) {
    run(window, thread);
  }
  virtual void run_op(ITensorPack&, const Window&, const ThreadInfo&) {
    ARM_COMPUTE_ERROR(std::string(name()) + " has no run_op, so schedule it without tensors");
  }

  /// The fewest iterations that are worth a thread.
  virtual size_t get_mws(const CPUInfo&, size_t /*threads*/) const { return default_mws; }
};

using INEKernel = ICPPKernel;

}  // namespace arm_compute
