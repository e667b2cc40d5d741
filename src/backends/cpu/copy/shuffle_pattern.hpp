#pragma once

#include <optional>
#include <span>

#include "backends/cpu/copy/nest.hpp"
#include "kernels/copy.hpp"

namespace junco::backends::cpu {

/// The pattern that copies as many iterations of `row` at once as it can, where each iteration runs
/// the loops of `group` over elements. Empty unless those iterations fill the output densely, and
/// the pattern needs fewer loads than it has elements.
std::optional<kernels::ShufflePattern> find_pattern(const StridedLoop& row,
                                                    std::span<const StridedLoop> group,
                                                    std::ptrdiff_t element_bytes);

}  // namespace junco::backends::cpu
