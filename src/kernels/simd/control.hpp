#pragma once

#include <cstdint>

// The processor's state that the engine sets, for any architecture.

namespace junco::kernels {

/// Sets this thread to round to nearest, trap nothing, and keep subnormal floats. Returns the
/// previous mode.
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

/// Flushed ones count as zero, as operands and as results. Kept ones can slow a multiplication a
/// hundredfold, so products flush them.
enum class Subnormals { kept, flushed };

void set_subnormals(Subnormals treatment);

/// Changes from the other treatment to this one, for a scope.
class SubnormalGuard {
 public:
  explicit SubnormalGuard(Subnormals treatment) : treatment_(treatment) {
    set_subnormals(treatment);
  }
  SubnormalGuard(const SubnormalGuard&) = delete;
  SubnormalGuard& operator=(const SubnormalGuard&) = delete;
  ~SubnormalGuard() {
    set_subnormals(treatment_ == Subnormals::kept ? Subnormals::flushed : Subnormals::kept);
  }

 private:
  Subnormals treatment_;
};

/// Tells the processor that this thread is spinning.
void pause();

}  // namespace junco::kernels
