#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "arm_compute/runtime/MemoryGroup.h"

namespace arm_compute::detail {

/// A tensor's place in a memory group's pool. No other tensor takes it until it is closed.
struct Lease {
 public:
  explicit Lease(std::shared_ptr<GroupState> group);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

  void close(size_t bytes, size_t alignment);
  /// Null unless it is closed and the group is acquired.
  uint8_t* data() const;

 private:
  std::shared_ptr<GroupState> group_;
  size_t blob_;
  size_t alignment_ = 0;  // 0 while it is open
};

}  // namespace arm_compute::detail
