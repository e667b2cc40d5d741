#pragma once

#include <chrono>

namespace junco::cli {

class Stopwatch {
 public:
  /// Since the stopwatch was made.
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace junco::cli
