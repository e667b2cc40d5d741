#include "core/caches.hpp"

#include <algorithm>

#include <unistd.h>

namespace junco {
namespace {

Caches detect_caches() {
  Caches caches{32 << 10, 512 << 10};
#if defined(_SC_LEVEL2_CACHE_SIZE)
  // A larger level 2 is shared by a cluster of cores.
  if (const std::int64_t bytes = sysconf(_SC_LEVEL1_DCACHE_SIZE); bytes > 0) {
    caches.level1_bytes = std::clamp<std::int64_t>(bytes, 16 << 10, 64 << 10);
  }
  if (const std::int64_t bytes = sysconf(_SC_LEVEL2_CACHE_SIZE); bytes > 0) {
    caches.level2_bytes = std::clamp<std::int64_t>(bytes, 128 << 10, 2 << 20);
  }
#endif
  return caches;
}

}  // namespace

const Caches& host_caches() {
  static const Caches caches = detect_caches();
  return caches;
}

}  // namespace junco
