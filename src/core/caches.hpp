#pragma once

#include <cstdint>
#include <string>

namespace junco {

/// The data caches of one core. They decide how work is cut, never a result.
struct Caches {
  std::int64_t level1_bytes;
  std::int64_t level2_bytes;
};

/// One core's share of each cache in its folder of sysfs, or 0 where that does not say.
Caches read_caches(const std::string& folder);

/// Common sizes, where the system does not say.
const Caches& host_caches();

}  // namespace junco
