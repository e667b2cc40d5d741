#pragma once

#include "runtime/partition.hpp"

namespace junco::runtime {

/// Nodes that one backend runs in a row.
struct Partition {
  backends::Backend* backend;
  std::vector<ir::Node> nodes;

  bool is_on_device() const { return backend->device() != nullptr; }
};

/// To the last partition, if that is the backend's.
void append(std::vector<Partition>& partitions, backends::Backend* backend, const ir::Node& node);

/// The same nodes with fewer changes between the host and a device. Each side runs all that it can
/// before the other has a turn. If the options name another backend for them, a turn of the device
/// that has no convolution or matrix product goes to that one: it would not repay its transfers.
std::vector<Partition> regroup(const ir::Graph& graph, const std::vector<Partition>& partitions,
                               Backends backends, const Options& options);

}  // namespace junco::runtime
