#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "backends/opencl/context.hpp"

// What a step enqueues, with only the arena's offsets left open.

namespace junco::backends::opencl {

/// Where a tensor is, from the point of view of a step.
struct Address {
  enum class Base { none, input, output, scratch, buffer };

  Base base = Base::none;
  std::size_t index = 0;  ///< among the step's inputs or outputs
  std::size_t offset = 0;
  DeviceBuffer buffer = {};
};

using Extents = std::array<std::size_t, 3>;

/// A kernel's arguments are its tensors, and then its parameters.
struct Launch {
  const Kernel* kernel;
  std::vector<Address> tensors;
  DeviceBuffer parameters;
  Extents items;  ///< which are rounded up to whole groups
  Extents group;
};

/// What the kernels of indexing.cl report.
struct Fault {
  static constexpr std::int32_t none = INT32_MAX;

  std::int32_t position = none;
  std::int32_t unused = 0;
  std::int64_t index = 0;
};

/// Throws the BadInput that the host would.
using Refusal = std::function<void(const Fault& fault)>;

struct Work {
  std::vector<Launch> launches = {};
  /// If it is set, `fault` is cleared before the launches and looked at after them.
  Refusal refuse = {};
  Address fault = {};
};

}  // namespace junco::backends::opencl
