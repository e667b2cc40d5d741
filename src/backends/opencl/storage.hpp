#pragma once

#include <span>
#include <vector>

#include "graph/views.hpp"

namespace junco::backends::opencl {

/// A value as the device holds it: from `offset` bytes into `value`.
struct Stored {
  ir::ValueId value;
  std::size_t offset;
  TensorType type;
};

/// Says how the values of a run of nodes are stored.
class Storage {
 public:
  Storage(const ir::Graph& graph, std::span<const ir::Home> homes) : graph_(graph), homes_(homes) {}

  /// Gives a float16 twin to each float32 result that only these nodes use. `graph` is the
  /// constructor's, and `uses` is `ir::count_uses` of it.
  void halve_inner_values(ir::Graph& graph, std::span<const ir::Node> nodes, std::vector<int> uses);

  Stored find(ir::ValueId id) const;

 private:
  const ir::Graph& graph_;
  std::span<const ir::Home> homes_;
  std::vector<ir::ValueId> twins_;  // by owner; empty if there are none
};

}  // namespace junco::backends::opencl
