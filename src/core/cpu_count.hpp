#pragma once

#include <filesystem>
#include <optional>

namespace junco {

/// How many threads the process does well to keep busy: the cores in its affinity mask that are
/// worth using, capped by its cgroup quota.
int usable_cpus();

/// The tightest CPU quota, rounded up, of the process's cgroup and its ancestors, in either
/// version of the hierarchy. `root` is where the file system starts.
std::optional<int> cgroup_cpu_quota(const std::filesystem::path& root);

}  // namespace junco
