#pragma once

#include <cstdint>

namespace junco::ops {

/// Throws the BadInput of every gather. `position` counts in the flattened indices.
[[noreturn]] void refuse_gather_index(std::int64_t index, std::int64_t position,
                                      std::int64_t extent);

}  // namespace junco::ops
