#pragma once

#include <span>
#include <string_view>

#include "backends/opencl/launch.hpp"

namespace junco::backends::opencl {

/// One way to launch a kernel. All those of a choice give the same bits.
struct Candidate {
  KernelSpec spec;
  Extents group;
};

/// The launch with the fastest candidate that the device can run. They are timed once for each
/// device, driver and `parameters`, and the answer is kept on disk. `bytes` has the size of each of
/// the launch's tensors. `launch` has no kernel and no group yet.
Launch tune(Context& context, Launch launch, std::span<const Candidate> candidates,
            std::string_view parameters, std::span<const std::size_t> bytes);

/// The launch with the first candidate that the device can run.
Launch untuned(Context& context, Launch launch, std::span<const Candidate> candidates);

}  // namespace junco::backends::opencl
