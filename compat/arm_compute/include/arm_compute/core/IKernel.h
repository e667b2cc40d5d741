#pragma once

#include "arm_compute/core/Types.h"
#include "arm_compute/core/Window.h"

namespace arm_compute {

/// Work of a program's own, which a scheduler divides by cutting up its window.
class IKernel {
 public:
  virtual ~IKernel() = default;
  virtual bool is_parallelisable() const { return true; }
  virtual BorderSize border_size() const { return {}; }
  const Window& window() const { return window_; }
  bool is_window_configured() const { return is_configured_; }

 protected:
  void configure(const Window& window) {
    window_ = window;
    is_configured_ = true;
  }

 private:
  Window window_;
  bool is_configured_ = false;
};

}  // namespace arm_compute
