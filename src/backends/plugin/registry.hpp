#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "junco/plugin.h"

// The plug-ins that `load_plugin` has loaded. Thread-safe.

namespace junco::backends::plugin {

/// In the order in which they were loaded.
std::vector<std::string> loaded_names();

/// Null if there is none of that name.
const junco_plugin* find_loaded(std::string_view name);

}  // namespace junco::backends::plugin
