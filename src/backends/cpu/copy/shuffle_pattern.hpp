#pragma once

#include <optional>
#include <span>

#include "backends/cpu/copy/nest.hpp"
#include "kernels/copy.hpp"

namespace junco::backends::cpu {

/// The pattern that copies as many turns of `row` at once as it can, where each turn runs the loops
/// of `group` over elements. Empty unless those turns fill the output densely, and the pattern
/// needs fewer loads than it has elements.
std::optional<kernels::ShufflePattern> find_pattern(const Loop& row, std::span<const Loop> group,
                                                    std::ptrdiff_t element_bytes);

}  // namespace junco::backends::cpu
