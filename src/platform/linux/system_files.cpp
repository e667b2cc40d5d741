#include "platform/linux/system_files.hpp"

#include <algorithm>
#include <bit>
#include <fstream>
#include <limits>
#include <string>

namespace junco::platform {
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
  return quota > 0 && period > 0 ? (quota - 1) / period + 1 : no_limit;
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

std::vector<std::int64_t> read_each(const fs::path& cpus, const char* file) {
  std::vector<std::int64_t> speeds;
  std::error_code ignored;
  for (fs::path cpu; fs::exists(cpu = cpus / ("cpu" + std::to_string(speeds.size())), ignored);) {
    std::int32_t speed = 0;
    speeds.push_back(std::ifstream(cpu / file) >> speed ? std::max(speed, 0) : 0);
  }
  return speeds;
}

/// Of a mask such as "00000000,0000000f".
int count_cpus(const std::string& mask) {
  constexpr std::string_view digits = "0123456789abcdef";
  int count = 0;
  for (const char digit : mask) {
    if (const auto value = digits.find(digit); value < digits.size()) count += std::popcount(value);
  }
  return std::max(count, 1);
}

}  // namespace

std::vector<std::int64_t> read_core_speeds(const fs::path& root) {
  const fs::path cpus = root / "sys/devices/system/cpu";
  std::vector<std::int64_t> capacities = read_each(cpus, "cpu_capacity");
  if (std::ranges::count(capacities, 0) < std::ssize(capacities)) return capacities;
  return read_each(cpus, "cpufreq/cpuinfo_max_freq");
}

CacheSizes read_caches(const fs::path& folder) {
  CacheSizes caches;
  for (int index = 0;; ++index) {
    const fs::path cache = folder / ("index" + std::to_string(index));
    int level = 0;
    std::int32_t kibibytes = 0;
    std::string type;
    std::string sharers;
    if (!(std::ifstream(cache / "level") >> level)) return caches;
    std::ifstream(cache / "size") >> kibibytes;
    std::ifstream(cache / "type") >> type;
    std::ifstream(cache / "shared_cpu_map") >> sharers;
    const std::int64_t bytes = std::int64_t{kibibytes} * 1024 / count_cpus(sharers);
    if (level == 1 && type != "Instruction") caches.level1_bytes = bytes;
    if (level == 2) caches.level2_bytes = bytes;
  }
}

std::optional<std::int64_t> cgroup_cpu_quota(const fs::path& root) {
  return cgroup_limit(root, "cpu", cpus_in);
}

std::optional<std::int64_t> cgroup_memory_limit(const fs::path& root) {
  return cgroup_limit(root, "memory", bytes_in);
}

}  // namespace junco::platform
