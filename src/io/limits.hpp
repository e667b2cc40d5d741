#pragma once

#include <cstddef>
#include <cstdint>

namespace junco::io {

/// What a file may unpack to. The command has a flag for each.
struct Limits {
  /// More than any camera makes.
  std::int64_t max_pixels = 1 << 28;
  /// Of one archive, beyond its own size.
  std::size_t max_unpacked = 1 << 30;
};

}  // namespace junco::io
