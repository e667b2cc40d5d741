#pragma once

#include <cstddef>
#include <cstdint>

#include "backends/cpu/lowering.hpp"

namespace junco::backends::cpu {

/// Copies runs of bytes, from each line of an input, to a dense output. A list of int64 says at
/// which byte of its line each run starts; consecutive lines may share their part of that list.
struct Picks {
  std::int64_t lines;
  std::int64_t line_bytes;
  std::int64_t lines_per_list;
  std::int64_t runs_per_line;
  std::int64_t run_bytes;
};

/// Adds the step. Its inputs are the lines and the list, and its output is the node's unless `step`
/// names another.
void lower_picks(Step step, const Picks& picks, Lowering& lowering);

/// Likewise, where each line is the same line of each of the parts, one after the other.
void lower_picks_from_parts(const std::vector<ir::ValueId>& parts, ir::ValueId list,
                            const Picks& picks, Lowering& lowering);

}  // namespace junco::backends::cpu
