#pragma once

#include <cstdint>

// The processor's state that the engine sets, for any architecture.

namespace junco::kernels {

/// Sets this thread to round to nearest, trap nothing, and flush subnormal floats to zero, which
/// could otherwise slow a kernel a hundredfold. Returns the previous mode.
std::uint64_t enter_float_mode();
void restore_float_mode(std::uint64_t mode);

/// Holds the engine's floating-point mode for a scope.
class FloatModeGuard {
 public:
  FloatModeGuard() = default;
  FloatModeGuard(const FloatModeGuard&) = delete;
  FloatModeGuard& operator=(const FloatModeGuard&) = delete;
  ~FloatModeGuard() { restore_float_mode(previous_); }

 private:
  std::uint64_t previous_ = enter_float_mode();
};

/// Tells the processor that this thread is spinning.
void pause();

}  // namespace junco::kernels
