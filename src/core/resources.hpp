#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>

namespace junco {

/// How many threads the process does well to keep busy: the cores in its affinity mask that are
/// worth using, capped by its cgroup quota.
int usable_cpus();

/// The machine's memory, capped by the process's cgroup and by its limit on addresses.
std::size_t usable_memory();

// The tightest limits of the process's cgroup and its ancestors, in either version of the
// hierarchy. `root` is where the file system starts.

/// In cores, rounded up.
std::optional<std::int64_t> cgroup_cpu_quota(const std::filesystem::path& root);
std::optional<std::int64_t> cgroup_memory_limit(const std::filesystem::path& root);

}  // namespace junco
