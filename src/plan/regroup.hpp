#pragma once

#include "plan/program.hpp"

namespace junco::plan {

/// For a placed graph with nodes on a device. Orders the nodes so that the host and the device take
/// few, long turns. A turn of the device that multiplies nothing is not worth its transfers, and
/// goes to a backend on the host if the options name one that takes it.
void regroup(ir::Graph& graph, Backends backends, const Options& options);

}  // namespace junco::plan
