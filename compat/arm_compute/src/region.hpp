#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "arm_compute/core/ITensor.h"

namespace arm_compute::detail {

/// Where a box of elements lies in memory.
struct Region {
  uint8_t* first = nullptr;
  size_t element_bytes = 0;
  std::array<size_t, MAX_DIMS> extents = {};
  std::array<size_t, MAX_DIMS> strides = {};

  /// How many of the innermost dimensions have no gaps, and the bytes that they span.
  std::pair<size_t, size_t> dense_part() const;
  bool is_dense() const { return dense_part().first == MAX_DIMS; }
  /// The same box at `memory`, without gaps.
  Region packed_at(void* memory) const;
};

/// A tensor's elements and a border of its padding. Throws unless it has memory for all of them.
Region region_of(const ITensor& tensor, std::string_view role, const BorderSize& border = {});

/// So many bytes from a tensor's first element, whatever its strides say. Throws likewise.
Region flat_region_of(const ITensor& tensor, std::string_view role, size_t bytes);

/// Both have the same extents.
void copy(const Region& from, const Region& to);

}  // namespace arm_compute::detail
