#include "core/caches.hpp"

#include <algorithm>

#include "platform/platform.hpp"

namespace junco {
namespace {

Caches detect_caches() {
  const platform::CacheSizes found = platform::cache_sizes();
  // A larger level 2 is shared by a cluster of cores.
  return {found.level1_bytes > 0 ? std::clamp<std::int64_t>(found.level1_bytes, 16 << 10, 64 << 10)
                                 : 32 << 10,
          found.level2_bytes > 0 ? std::clamp<std::int64_t>(found.level2_bytes, 128 << 10, 2 << 20)
                                 : 512 << 10};
}

}  // namespace

const Caches& host_caches() {
  static const Caches caches = detect_caches();
  return caches;
}

}  // namespace junco
