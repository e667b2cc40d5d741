#pragma once

#include <cstdint>

namespace junco {

/// The data caches of one core. They decide how work is cut, never a result.
struct Caches {
  std::int64_t level1_bytes;
  std::int64_t level2_bytes;
};

/// Common sizes, where the system does not say.
const Caches& host_caches();

}  // namespace junco
