#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "backends/step.hpp"
#include "graph/views.hpp"
#include "kernels/simd/isa.hpp"

namespace junco::backends {

struct Settings {
  kernels::Isa isa = kernels::Isa::portable;
  int threads = 1;
  DType precision = DType::f32;  ///< that the backend has
  std::string device = {};
};

class Device;

/// Turns nodes with static shapes into steps. A model has its own instance of each backend, which
/// may keep what its plans share, and is called by one thread at a time.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual std::string_view name() const = 0;

  /// Null for a backend that runs on the host. A device lasts as long as the process.
  virtual Device* device() const { return nullptr; }

  virtual bool supports(const ir::Graph& graph, const ir::Node& node) const = 0;

  /// The steps for consecutive nodes that it supports. It may fuse them, and may add values to the
  /// graph for its own use. `usage` is of the whole graph; a backend that drops nodes lowers its
  /// counts.
  virtual std::vector<Step> lower(ir::Graph& graph, std::span<const ir::Node> nodes,
                                  ir::Usage& usage) = 0;
};

/// Runs every node with its operator's `reference`.
std::unique_ptr<Backend> make_reference_backend(const Settings& settings);

/// Runs the common cases on tuned kernels.
std::unique_ptr<Backend> make_cpu_backend(const Settings& settings);

/// Runs them on an OpenCL device. Both it and the backend's `lower` may throw DeviceFailure.
std::unique_ptr<Backend> make_opencl_backend(const Settings& settings);

}  // namespace junco::backends
