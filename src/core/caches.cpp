#include "core/caches.hpp"

#include <algorithm>
#include <bit>
#include <fstream>
#include <string>

#include <unistd.h>

#include "core/cores.hpp"

namespace junco {
namespace {

/// Of a mask such as "00000000,0000000f".
int count_cpus(const std::string& mask) {
  constexpr std::string_view digits = "0123456789abcdef";
  int count = 0;
  for (const char digit : mask) {
    if (const auto value = digits.find(digit); value < digits.size()) count += std::popcount(value);
  }
  return std::max(count, 1);
}

Caches detect_caches() {
  Caches found{};
#if defined(_SC_LEVEL2_CACHE_SIZE)
  found = {sysconf(_SC_LEVEL1_DCACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE)};
#endif
  if (found.level2_bytes <= 0) {  // as on Arm
    const Speeds& speeds = host_core_speeds();
    const auto fastest = std::ranges::max_element(speeds) - speeds.begin();
    found = read_caches("/sys/devices/system/cpu/cpu" + std::to_string(fastest) + "/cache");
  }
  // A larger level 2 is shared by a cluster of cores.
  return {found.level1_bytes > 0 ? std::clamp<std::int64_t>(found.level1_bytes, 16 << 10, 64 << 10)
                                 : 32 << 10,
          found.level2_bytes > 0 ? std::clamp<std::int64_t>(found.level2_bytes, 128 << 10, 2 << 20)
                                 : 512 << 10};
}

}  // namespace

Caches read_caches(const std::string& folder) {
  Caches caches{};
  for (int index = 0;; ++index) {
    const std::string cache = folder + "/index" + std::to_string(index) + "/";
    int level = 0;
    std::int32_t kibibytes = 0;
    std::string type;
    std::string sharers;
    if (!(std::ifstream(cache + "level") >> level)) return caches;
    std::ifstream(cache + "size") >> kibibytes;
    std::ifstream(cache + "type") >> type;
    std::ifstream(cache + "shared_cpu_map") >> sharers;
    const std::int64_t bytes = std::int64_t{kibibytes} * 1024 / count_cpus(sharers);
    if (level == 1 && type != "Instruction") caches.level1_bytes = bytes;
    if (level == 2) caches.level2_bytes = bytes;
  }
}

const Caches& host_caches() {
  static const Caches caches = detect_caches();
  return caches;
}

}  // namespace junco
