#pragma once

#include <array>
#include <cstddef>
#include <stdexcept>
#include <string>

namespace arm_compute {

bool opencl_is_available();

// Junco keeps its OpenCL objects to itself. These stand for the few that programs only mention.
namespace detail {
namespace opencl {

/// Programs catch it. Junco's errors are plain std::runtime_error, so none is thrown.
class Error : public std::runtime_error {
 public:
  explicit Error(int code, const char* message = "")
      : std::runtime_error(message != nullptr ? message : ""), code_(code) {}
  int err() const { return code_; }

 private:
  int code_;
};

/// Is always empty, since each `run` waits for its results.
class CommandQueue {
 public:
  int flush() const { return 0; }
  int finish() const { return 0; }
};

using NDRange = std::array<std::size_t, 3>;

}  // namespace opencl
}  // namespace detail
}  // namespace arm_compute

// A directive, so that the real classes win in a program that includes them too.
namespace cl {
using namespace arm_compute::detail::opencl;
}
