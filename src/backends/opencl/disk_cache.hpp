#pragma once

#include <optional>
#include <string>
#include <string_view>

// Files that only save time, in $JUNCO_CACHE, $XDG_CACHE_HOME/junco/opencl or
// ~/.cache/junco/opencl. Any number of processes may share them. A key holds all that its value
// depends on.

namespace junco::backends::opencl {

/// Empty if it is missing or damaged.
std::optional<std::string> read_cached(std::string_view key);

/// The file appears whole or not at all. Where it cannot be written, nothing happens.
void write_cached(std::string_view key, std::string_view value);

}  // namespace junco::backends::opencl
