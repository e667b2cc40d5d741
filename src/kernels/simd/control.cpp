#include "kernels/simd/control.hpp"

#if defined(__x86_64__)
#include <xmmintrin.h>
#elif !defined(__aarch64__)
#include <cfenv>
#endif

namespace junco::kernels {

#if defined(__x86_64__)

std::uint64_t enter_float_mode() {
  const unsigned previous = _mm_getcsr();
  set_subnormals(Subnormals::kept);
  return previous;
}

void restore_float_mode(std::uint64_t mode) { _mm_setcsr(static_cast<unsigned>(mode)); }

void set_subnormals(Subnormals treatment) {
  // Reading the status flags is slow on some cores, and changing them on others. So all are set.
  constexpr unsigned masks_and_status_flags = 0x1fbf;
  constexpr unsigned flush = 0x8040;  // of results, and of operands
  _mm_setcsr(masks_and_status_flags | (treatment == Subnormals::flushed ? flush : 0));
}

void pause() { _mm_pause(); }

#elif defined(__aarch64__)

std::uint64_t enter_float_mode() {
  std::uint64_t previous = 0;
  asm volatile("mrs %0, fpcr" : "=r"(previous));
  restore_float_mode(0);
  return previous;
}

void restore_float_mode(std::uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }

void set_subnormals(Subnormals treatment) {
  constexpr std::uint64_t flush_to_zero = 1 << 24;
  restore_float_mode(treatment == Subnormals::flushed ? flush_to_zero : 0);
}

void pause() { asm volatile("isb"); }

#else

std::uint64_t enter_float_mode() {
  const int previous = std::fegetround();
  std::fesetround(FE_TONEAREST);
  return previous;
}

void restore_float_mode(std::uint64_t mode) { std::fesetround(static_cast<int>(mode)); }

void set_subnormals(Subnormals) {}

void pause() {}

#endif

}  // namespace junco::kernels
