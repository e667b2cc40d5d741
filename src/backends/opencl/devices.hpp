#pragma once

#include <string>
#include <vector>

#include "backends/opencl/api.hpp"
#include "junco/devices.hpp"

namespace junco::backends::opencl {

/// What kernels and plans go by.
struct Traits {
  /// Few large cores with wide vectors and good caches, and not many small ones.
  bool is_processor;
  bool has_local_memory;  ///< that is not just a part of the global memory
  bool has_doubles;
  bool divides_exactly;
  // The two extensions for dot products of bytes.
  bool has_khr_dot;
  bool has_arm_dot;
  int vector;  ///< the floats that a convolution's item takes at once
  std::size_t most_group_items;
  std::size_t most_buffer_bytes;
  std::size_t memory_bytes;
};

struct DeviceInfo {
  cl_device_id id;
  junco::Device description;
  Traits traits;
};

/// Those that can compile OpenCL C 1.2. Throws DeviceFailure, which says why, if there are none.
const std::vector<DeviceInfo>& all_devices();

/// As `Options::device` says, with the limits that the environment sets. Throws DeviceFailure if
/// there is no such device.
DeviceInfo choose_device(std::string choice);

}  // namespace junco::backends::opencl
