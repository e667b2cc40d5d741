#include "core/cpu_count.hpp"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <limits>
#include <string>

#include "core/arithmetic.hpp"
#include "core/cores.hpp"

namespace junco {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t no_quota = std::numeric_limits<int>::max();

/// Version 2 has "QUOTA PERIOD" or "max PERIOD" in one file; version 1 has a file for each, and -1.
std::int64_t quota_in(const fs::path& group) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? ceil_div(quota, period) : no_quota;
}

/// A container may see its own group at the mount point, so every level counts.
std::int64_t quota_along(fs::path folder, const fs::path& group) {
  std::int64_t quota = quota_in(folder);
  for (const fs::path& part : group.relative_path()) {
    quota = std::min(quota, quota_in(folder /= part));
  }
  return quota;
}

}  // namespace

std::optional<int> cgroup_cpu_quota(const fs::path& root) {
  const fs::path mounts = root / "sys/fs/cgroup";
  std::int64_t quota = no_quota;
  std::ifstream groups(root / "proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string group;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, group)) {
    if (controllers.empty()) {
      quota = std::min(quota, quota_along(mounts, group));
    } else if (("," + controllers + ",").find(",cpu,") != std::string::npos) {
      quota = std::min(quota, quota_along(mounts / "cpu", group));
    }
  }
  return quota < no_quota ? std::optional(static_cast<int>(quota)) : std::nullopt;
}

int usable_cpus() {
  static const int quota = cgroup_cpu_quota("/").value_or(no_quota);
  const int cores = cores_worth_using(speeds_of(allowed_cpus(), host_core_speeds()));
  return std::max(1, std::min(cores, quota));
}

}  // namespace junco
