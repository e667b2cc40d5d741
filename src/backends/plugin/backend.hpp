#pragma once

#include "backends/backend.hpp"
#include "junco/plugin.h"

namespace junco::backends {

/// Runs nodes on a plug-in. It is asked whether it `supports` each node, but lowers only the
/// subgraphs of plan/partition.hpp. Throws DeviceFailure if the plug-in does not open.
std::unique_ptr<Backend> make_plugin_backend(const junco_plugin& plugin, const Settings& settings);

bool is_plugin(const Backend& backend);

}  // namespace junco::backends
