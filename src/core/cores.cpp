#include "core/cores.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "platform/platform.hpp"

namespace junco {

Speeds speeds_of(std::span<const int> cpus, const Speeds& by_number) {
  Speeds speeds;
  for (const int cpu : cpus) speeds.push_back(cpu < std::ssize(by_number) ? by_number[cpu] : 0);
  if (std::ranges::count(speeds, 0) > 0) std::ranges::fill(speeds, 1);
  std::ranges::sort(speeds, std::greater());
  return speeds;
}

std::vector<int> allowed_cpus() { return platform::allowed_cpus(); }

const Speeds& host_core_speeds() {
  static const Speeds speeds = platform::core_speeds();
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
