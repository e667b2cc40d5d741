#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "platform/platform.hpp"

// What /proc and /sys tell of the machine. `root` is where the file system starts, so that a test
// can make up a machine.

namespace junco::platform {

/// By CPU number: the scheduler's capacity or, without that, the highest frequency. 0 is unknown.
std::vector<std::int64_t> read_core_speeds(const std::filesystem::path& root);

/// From a CPU's folder `cache`.
CacheSizes read_caches(const std::filesystem::path& folder);

// The tightest limits of the process's cgroup and its ancestors, in either version of the
// hierarchy.

/// In cores, rounded up.
std::optional<std::int64_t> cgroup_cpu_quota(const std::filesystem::path& root);
std::optional<std::int64_t> cgroup_memory_limit(const std::filesystem::path& root);

}  // namespace junco::platform
