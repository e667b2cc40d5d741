#include <algorithm>
#include <cstdint>
#include <fstream>
#include <numeric>
#include <thread>

#include <sched.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

#include "platform/linux/system_files.hpp"
#include "platform/platform.hpp"

namespace junco::platform {
namespace {

std::int64_t machine_memory() {
  const std::int64_t pages = sysconf(_SC_PHYS_PAGES);
  return pages > 0 ? pages * sysconf(_SC_PAGESIZE) : INT64_MAX;
}

}  // namespace

std::int64_t memory_limit() {
  static const std::int64_t most =
      std::min(machine_memory(), cgroup_memory_limit("/").value_or(INT64_MAX));
  rlimit addresses{};
  if (getrlimit(RLIMIT_AS, &addresses) != 0) return most;
  return static_cast<std::int64_t>(std::min<rlim_t>(most, addresses.rlim_cur));
}

std::string processor_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(": ") + 2);
  }
  return {};
}

std::vector<int> allowed_cpus() {
  std::vector<int> cpus;
  if (cpu_set_t mask; sched_getaffinity(0, sizeof mask, &mask) == 0) {
    for (int cpu = 0, count = CPU_COUNT(&mask); std::ssize(cpus) < count; ++cpu) {
      if (CPU_ISSET(cpu, &mask)) cpus.push_back(cpu);
    }
  } else {
    cpus.resize(std::max(std::thread::hardware_concurrency(), 1U));
    std::iota(cpus.begin(), cpus.end(), 0);
  }
  return cpus;
}

std::int64_t cpu_quota() { return cgroup_cpu_quota("/").value_or(INT64_MAX); }

std::vector<std::int64_t> core_speeds() { return read_core_speeds("/"); }

CacheSizes cache_sizes() {
#if defined(_SC_LEVEL2_CACHE_SIZE)
  if (const std::int64_t level2 = sysconf(_SC_LEVEL2_CACHE_SIZE); level2 > 0) {
    return {std::max<std::int64_t>(sysconf(_SC_LEVEL1_DCACHE_SIZE), 0), level2};
  }
#endif
  // On Arm, the C library does not know.
  const std::vector<std::int64_t> speeds = core_speeds();
  const auto fastest = std::ranges::max_element(speeds) - speeds.begin();
  return read_caches("/sys/devices/system/cpu/cpu" + std::to_string(fastest) + "/cache");
}

bool has_feature([[maybe_unused]] ArmFeature feature) {
#if defined(__aarch64__)
  switch (feature) {
    case ArmFeature::dotprod: return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
    case ArmFeature::i8mm: return (getauxval(AT_HWCAP2) & HWCAP2_I8MM) != 0;
    case ArmFeature::float16: return (getauxval(AT_HWCAP) & HWCAP_ASIMDHP) != 0;
    case ArmFeature::bfloat16: return (getauxval(AT_HWCAP2) & HWCAP2_BF16) != 0;
  }
#endif
  return false;
}

}  // namespace junco::platform
