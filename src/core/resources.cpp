#include "core/resources.hpp"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <limits>
#include <string>

#include <sys/resource.h>
#include <unistd.h>

#include "core/arithmetic.hpp"
#include "core/cores.hpp"

namespace junco {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t no_limit = std::numeric_limits<std::int64_t>::max();

/// Version 2 has "QUOTA PERIOD" or "max PERIOD" in one file; version 1 has a file for each, and -1.
std::int64_t cpus_in(const fs::path& group) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? ceil_div(quota, period) : no_limit;
}

std::int64_t bytes_in(const fs::path& group) {
  std::int64_t bytes = 0;
  if (!(std::ifstream(group / "memory.max") >> bytes)) {
    std::ifstream(group / "memory.limit_in_bytes") >> bytes;
  }
  return bytes > 0 ? bytes : no_limit;
}

using ReadLimit = std::int64_t (*)(const fs::path& group);

/// A container may see its own group at the mount point, so every level counts.
std::int64_t least_along(fs::path folder, const fs::path& group, ReadLimit read) {
  std::int64_t limit = read(folder);
  for (const fs::path& part : group.relative_path()) limit = std::min(limit, read(folder /= part));
  return limit;
}

std::optional<std::int64_t> cgroup_limit(const fs::path& root, const std::string& controller,
                                         ReadLimit read) {
  const fs::path mounts = root / "sys/fs/cgroup";
  std::int64_t limit = no_limit;
  std::ifstream groups(root / "proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string group;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, group)) {
    if (controllers.empty()) {
      limit = std::min(limit, least_along(mounts, group, read));
    } else if (("," + controllers + ",").find("," + controller + ",") != std::string::npos) {
      limit = std::min(limit, least_along(mounts / controller, group, read));
    }
  }
  return limit < no_limit ? std::optional(limit) : std::nullopt;
}

std::int64_t machine_memory() {
  const std::int64_t pages = sysconf(_SC_PHYS_PAGES);
  return pages > 0 ? pages * sysconf(_SC_PAGESIZE) : no_limit;
}

}  // namespace

std::optional<std::int64_t> cgroup_cpu_quota(const fs::path& root) {
  return cgroup_limit(root, "cpu", cpus_in);
}

std::optional<std::int64_t> cgroup_memory_limit(const fs::path& root) {
  return cgroup_limit(root, "memory", bytes_in);
}

int usable_cpus() {
  static const std::int64_t quota = cgroup_cpu_quota("/").value_or(no_limit);
  const int cores = cores_worth_using(speeds_of(allowed_cpus(), host_core_speeds()));
  return static_cast<int>(std::clamp<std::int64_t>(cores, 1, quota));
}

std::size_t usable_memory() {
  static const std::size_t most =
      std::min(machine_memory(), cgroup_memory_limit("/").value_or(no_limit));
  rlimit addresses{};
  return getrlimit(RLIMIT_AS, &addresses) == 0 ? std::min<rlim_t>(most, addresses.rlim_cur) : most;
}

}  // namespace junco
