#include "backends/opencl/api.hpp"

#include <atomic>
#include <cstdlib>
#include <stdexcept>

#include "core/fork.hpp"
#include "platform/platform.hpp"

namespace junco::backends::opencl {
namespace {

std::atomic<int> loading_process = -1;

/// It is never closed, since drivers keep threads of their own.
platform::Library open_loader() {
  const char* chosen = std::getenv("JUNCO_OPENCL_LIBRARY");
  const bool is_chosen = chosen != nullptr && *chosen != '\0';
  std::string why;
  for (const std::string& file :
       is_chosen ? std::vector<std::string>{chosen} : platform::library_files("OpenCL", 1)) {
    try {
      return platform::Library(file);
    } catch (const std::runtime_error& error) {
      if (why.empty()) why = error.what();
    }
  }
  fail_device(
      "there is no OpenCL loader ({}); install one, such as ocl-icd-libopencl1, and a driver", why);
}

template <class Pointer>
void find(const platform::Library& loader, Function<Pointer>& function) {
  function.pointer = reinterpret_cast<Pointer>(loader.find(function.name));
  if (function.pointer == nullptr) {
    fail_device("the loader lacks {}; OpenCL 1.2 is needed", function.name);
  }
}

Api load() {
  const platform::Library loader = open_loader();
  loading_process = fork_generation();
  Api api;
#define JUNCO_FIND(name) find(loader, api.name);
  JUNCO_OPENCL_FUNCTIONS(JUNCO_FIND)
  return api;
}

const char* meaning_of(cl_int status) {
  switch (status) {
    case CL_DEVICE_NOT_AVAILABLE: return "the device is not available";
    case CL_COMPILER_NOT_AVAILABLE: return "the driver has no compiler";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "the device has too little memory";
    case CL_OUT_OF_RESOURCES: return "the device is out of resources";
    case CL_OUT_OF_HOST_MEMORY: return "the driver has too little memory";
    case CL_INVALID_BUFFER_SIZE: return "a buffer is too large for the device";
    case CL_INVALID_WORK_GROUP_SIZE: return "a work-group is too large for the device";
    default: return "see CL/cl.h";
  }
}

}  // namespace

bool is_left_behind() { return loading_process >= 0 && loading_process != fork_generation(); }

const Api& cl() {
  if (is_left_behind()) {
    fail_device("a driver does not work in a child of fork once its parent has used it");
  }
  static const Api api = load();
  return api;
}

void check_status(cl_int status, const char* function) {
  if (status == CL_SUCCESS) return;
  fail_device("{} failed with error {}: {}", function, status, meaning_of(status));
}

}  // namespace junco::backends::opencl
