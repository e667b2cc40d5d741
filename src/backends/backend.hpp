#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "backends/step.hpp"
#include "kernels/simd/isa.hpp"
#include "passes/fuse/abilities.hpp"

namespace junco::backends {

struct Settings {
  kernels::Isa isa = kernels::Isa::portable;
  int threads = 1;
  DType precision = DType::f32;  ///< that the backend has
  std::string device = {};
};

class Device;

/// Turns nodes into steps. The graph that it is given has the shapes of one run. A model has its
/// own instance of each backend, which may keep what its plans share. One with a device is called
/// by one thread at a time, and any other by several at once.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual std::string_view name() const = 0;

  /// Null for a backend that runs on the host. A device lasts as long as the process.
  virtual Device* device() const { return nullptr; }

  virtual bool supports(const ir::Graph& graph, const ir::Node& node) const = 0;

  /// Asked of a node that it supports, and of the composites that have been made of such nodes.
  virtual bool takes(passes::Fusion, const ir::Graph&, const ir::Node&) const { return false; }

  /// May make views of the values that only its own nodes use, which have `position` as their
  /// backend, to store them in another form.
  virtual void choose_storage(ir::Graph&, [[maybe_unused]] int position) const {}

  /// The steps for one node. It may add values to the graph, for those steps alone to use.
  virtual std::vector<Step> lower(ir::Graph& graph, const ir::Node& node,
                                  ir::SymbolValues symbols) = 0;

  /// Is called when all of a plan's nodes have been lowered.
  virtual void finish_plan() {}
};

/// Runs every node with its operator's `reference`.
std::unique_ptr<Backend> make_reference_backend(const Settings& settings);

/// Runs the common cases on tuned kernels.
std::unique_ptr<Backend> make_cpu_backend(const Settings& settings);

/// Runs them on an OpenCL device. Both it and the backend's `lower` may throw DeviceFailure.
std::unique_ptr<Backend> make_opencl_backend(const Settings& settings);

}  // namespace junco::backends
