#pragma once

#include <vector>

#include "backends/cpu/copy/nest.hpp"
#include "backends/cpu/lowering.hpp"

namespace junco::backends::cpu {

/// Copies a strided region of one of a step's inputs to one of its output.
struct StridedCopy {
  Nest nest;  ///< over the output and the input
  Offsets start = {};
  std::size_t input = 0;
};

/// Adds a step that makes the copies, whose regions of the output are disjoint. `step` names the
/// inputs, and the output unless that is the node's.
void lower_strided_copies(Step step, const std::vector<StridedCopy>& copies,
                          std::ptrdiff_t element_bytes, Lowering& lowering);

}  // namespace junco::backends::cpu
