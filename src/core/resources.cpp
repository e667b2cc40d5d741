#include "core/resources.hpp"

#include <algorithm>
#include <cstdint>

#include "core/cores.hpp"
#include "platform/platform.hpp"

namespace junco {

int usable_cpus() {
  static const std::int64_t quota = platform::cpu_quota();
  const int cores = cores_worth_using(speeds_of(allowed_cpus(), host_core_speeds()));
  return static_cast<int>(std::clamp<std::int64_t>(cores, 1, quota));
}

std::size_t usable_memory() { return platform::memory_limit(); }

}  // namespace junco
