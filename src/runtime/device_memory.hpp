#pragma once

#include "runtime/partition.hpp"
#include "runtime/schedule.hpp"

// A value that both the host and the device need has a place on each, under one id.

namespace junco::runtime {

/// Uploads a value before the device first reads it. What the host needs from a run of the device's
/// steps is downloaded at the end of that run, so that one wait serves all.
void add_transfers(const ir::Graph& graph, Lowered& lowered);

/// Plans the arena of the schedule's device. Throws DeviceFailure if that has no room for it.
void bind_device_memory(const ir::Graph& graph, Schedule& schedule);

}  // namespace junco::runtime
