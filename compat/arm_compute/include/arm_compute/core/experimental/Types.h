#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "arm_compute/core/ITensorPack.h"
#include "arm_compute/core/TensorShape.h"

namespace arm_compute {

/// The slots of an ITensorPack.
// clang-format off
enum TensorType : int32_t {
  ACL_UNKNOWN = -1,
  ACL_SRC_0 = 0, ACL_SRC_1, ACL_SRC_2, ACL_SRC_3, ACL_SRC_4, ACL_SRC_5, ACL_SRC_6,
  ACL_DST_0 = 30, ACL_DST_1, ACL_DST_2,
  ACL_INT_0 = 50, ACL_INT_1, ACL_INT_2, ACL_INT_3, ACL_INT_4,
  ACL_SRC_VEC = 256, ACL_DST_VEC = 512, ACL_INT_VEC = 1024,
  ACL_SRC = ACL_SRC_0, ACL_SRC_DST = ACL_SRC_0, ACL_SRC_END = ACL_SRC_6,
  ACL_DST = ACL_DST_0, ACL_DST_END = ACL_DST_2, ACL_INT = ACL_INT_0,
  ACL_BIAS = ACL_SRC_2, ACL_VEC_ROW_SUM, ACL_VEC_COL_SUM, ACL_SHIFTS, ACL_MULTIPLIERS
};
// clang-format on

namespace experimental {

enum class MemoryLifetime { Temporary, Persistent, Prepare };

/// Memory that an operator wants in a slot of its pack.
struct MemoryInfo {
  MemoryInfo() = default;
  MemoryInfo(int at, size_t bytes, size_t aligned_to = 0) noexcept
      : MemoryInfo(at, MemoryLifetime::Temporary, bytes, aligned_to) {}
  MemoryInfo(int at, MemoryLifetime kept_for, size_t bytes, size_t aligned_to = 0) noexcept
      : slot(at), lifetime(kept_for), size(bytes), alignment(aligned_to) {}

  /// Grows to serve another need as well. Returns false if that is of another slot.
  bool merge(int at, size_t bytes, size_t aligned_to = 0) noexcept {
    if (at != slot) return false;
    size = std::max(size, bytes);
    alignment = std::max(alignment, aligned_to);
    return true;
  }

  int slot = ACL_UNKNOWN;
  MemoryLifetime lifetime = MemoryLifetime::Temporary;
  size_t size = 0;
  size_t alignment = 64;
};

using MemoryRequirements = std::vector<MemoryInfo>;

}  // namespace experimental
}  // namespace arm_compute
