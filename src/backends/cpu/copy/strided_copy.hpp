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

/// In bytes, of a dense value or of a view that has one stride along each axis.
std::vector<std::ptrdiff_t> strides_in_memory(ir::ValueId id, const Lowering& lowering);

/// Adds a step that makes the copies, whose regions of the output are disjoint. `step` names the
/// inputs, and the output unless that is the node's.
void lower_strided_copies(Step step, const std::vector<StridedCopy>& copies,
                          std::ptrdiff_t element_bytes, Lowering& lowering);

}  // namespace junco::backends::cpu
