#pragma once

#define CL_TARGET_OPENCL_VERSION 120

#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include <CL/cl.h>

#include "backends/device.hpp"
#include "core/check.hpp"

// OpenCL's functions, from a loader that is opened at run time. Each is called through `call` or
// `create`, which check its result.

namespace junco::backends::opencl {

// clang-format off
#define JUNCO_OPENCL_FUNCTIONS(X)                                                                  \
  X(BuildProgram) X(CreateBuffer) X(CreateCommandQueue) X(CreateContext) X(CreateKernel)           \
  X(CreateProgramWithBinary) X(CreateProgramWithSource) X(EnqueueFillBuffer)                       \
  X(EnqueueNDRangeKernel) X(EnqueueReadBuffer) X(EnqueueWriteBuffer) X(Finish) X(GetDeviceIDs)     \
  X(GetDeviceInfo) X(GetEventProfilingInfo) X(GetKernelWorkGroupInfo) X(GetPlatformIDs)            \
  X(GetPlatformInfo) X(GetProgramBuildInfo) X(GetProgramInfo) X(ReleaseCommandQueue)               \
  X(ReleaseContext) X(ReleaseEvent) X(ReleaseKernel) X(ReleaseMemObject) X(ReleaseProgram)         \
  X(SetKernelArg)
// clang-format on

template <class Pointer>
struct Function {
  const char* name;
  Pointer pointer = nullptr;
};

struct Api {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a name
#define JUNCO_DECLARE(name) Function<decltype(&cl##name)> name = {"cl" #name};
  JUNCO_OPENCL_FUNCTIONS(JUNCO_DECLARE)
#undef JUNCO_DECLARE
};

/// Throws DeviceFailure if there is no loader, or if `is_left_behind`.
const Api& cl();

/// Whether this is a child of a process that had loaded the drivers, whose threads it lacks.
bool is_left_behind();

template <class... Args>
[[noreturn]] void fail_device(fmt::format_string<Args...> message, Args&&... args) {
  throw DeviceFailure("opencl: " + fmt::format(message, std::forward<Args>(args)...));
}

/// Throws DeviceFailure unless it is CL_SUCCESS.
void check_status(cl_int status, const char* function);

/// Releasing fails only for a handle that is not valid, and nothing could be done about it.
struct Release {
  void operator()(cl_command_queue queue) const { with(&Api::ReleaseCommandQueue, queue); }
  void operator()(cl_context context) const { with(&Api::ReleaseContext, context); }
  void operator()(cl_event event) const { with(&Api::ReleaseEvent, event); }
  void operator()(cl_kernel kernel) const { with(&Api::ReleaseKernel, kernel); }
  void operator()(cl_mem memory) const { with(&Api::ReleaseMemObject, memory); }
  void operator()(cl_program program) const { with(&Api::ReleaseProgram, program); }

  template <class Member, class Handle>
  static void with(Member function, Handle handle) {
    if (!is_left_behind()) (cl().*function).pointer(handle);
  }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

template <class Pointer, class... Args>
void call(const Function<Pointer>& function, Args... args) {
  check_status(function.pointer(args...), function.name);
}

/// For a function whose last parameter takes the status.
template <class Pointer, class... Args>
auto create(const Function<Pointer>& function, Args... args) {
  cl_int status = CL_SUCCESS;
  auto* handle = function.pointer(args..., &status);
  Owned<decltype(handle)> owned(handle);
  check_status(status, function.name);
  return owned;
}

/// What one of the functions named "Get...Info" answers.
template <class T, class Pointer, class... Args>
T query(const Function<Pointer>& function, Args... args) {
  T value{};
  if constexpr (std::is_same_v<T, std::string>) {
    std::size_t size = 0;
    call(function, args..., std::size_t{0}, nullptr, &size);
    value.resize(size + 1);
    call(function, args..., size, value.data(), nullptr);
    value.resize(value.find('\0'));
  } else {
    call(function, args..., sizeof value, &value, nullptr);
  }
  return value;
}

}  // namespace junco::backends::opencl
