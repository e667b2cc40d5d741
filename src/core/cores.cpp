#include "core/cores.hpp"

#include <algorithm>
#include <fstream>
#include <numeric>
#include <string>
#include <thread>

#include <sched.h>

namespace junco {
namespace {

namespace fs = std::filesystem;

Speeds read_each(const fs::path& cpus, const char* file) {
  Speeds speeds;
  std::error_code ignored;
  for (fs::path cpu; fs::exists(cpu = cpus / ("cpu" + std::to_string(speeds.size())), ignored);) {
    std::int32_t speed = 0;
    speeds.push_back(std::ifstream(cpu / file) >> speed ? std::max(speed, 0) : 0);
  }
  return speeds;
}

}  // namespace

Speeds read_core_speeds(const fs::path& root) {
  const fs::path cpus = root / "sys/devices/system/cpu";
  Speeds capacities = read_each(cpus, "cpu_capacity");
  if (std::ranges::count(capacities, 0) < std::ssize(capacities)) return capacities;
  return read_each(cpus, "cpufreq/cpuinfo_max_freq");
}

Speeds speeds_of(std::span<const int> cpus, const Speeds& by_number) {
  Speeds speeds;
  for (const int cpu : cpus) speeds.push_back(cpu < std::ssize(by_number) ? by_number[cpu] : 0);
  if (std::ranges::count(speeds, 0) > 0) std::ranges::fill(speeds, 1);
  std::ranges::sort(speeds, std::greater());
  return speeds;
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

const Speeds& host_core_speeds() {
  static const Speeds speeds = read_core_speeds("/");
  return speeds;
}

int cores_worth_using(const Speeds& sorted) {
  const auto slow =
      std::ranges::find_if(sorted, [&](std::int64_t speed) { return 2 * speed < sorted[0]; });
  const std::int64_t of_fast = std::accumulate(sorted.begin(), slow, std::int64_t{0});
  const std::int64_t of_slow = std::accumulate(slow, sorted.end(), std::int64_t{0});
  return static_cast<int>((2 * of_slow > of_fast ? sorted.end() : slow) - sorted.begin());
}

double slowdown(const Speeds& sorted, int threads) {
  const std::int64_t slowest = sorted[std::min<std::size_t>(threads, sorted.size()) - 1];
  return static_cast<double>(sorted[0]) / static_cast<double>(slowest);
}

}  // namespace junco
