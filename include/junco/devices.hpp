#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "junco/export.hpp"

namespace junco {

struct Device {
  std::string name;
  std::string kind;  ///< "gpu", "cpu" or "accelerator"
  std::string driver;
  int compute_units = 0;
  std::size_t memory_bytes = 0;
};

/// Those that the opencl backend can run on, which `Options::device` chooses from. The first call
/// loads every OpenCL driver. If there are none, loading a model on that backend says why.
JUNCO_API std::vector<Device> opencl_devices();

}  // namespace junco
