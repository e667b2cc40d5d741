#pragma once

#include <cstddef>
#include <cstdint>

#include "backends/cpu/lowering.hpp"

namespace junco::backends::cpu {

/// A gather, as runs of bytes that are copied from each *slab* of an input to a dense output. A
/// list of int64 says at which byte of its slab each run starts; consecutive slabs may share their
/// part of it. Indices {4, 1} along axis 1 of float32 [2, 5, 3] make 2 slabs of 60 bytes, and runs
/// of 12 bytes that start at 48 and 12 in both.
struct GatheredRuns {
  std::int64_t slabs;
  std::int64_t slab_bytes;
  std::int64_t slabs_per_list;
  std::int64_t runs_per_slab;
  std::int64_t run_bytes;
};

/// Its items are the runs of all the slabs.
Split split_gather(const GatheredRuns& gathered, int threads);

/// Adds the step. Its inputs are the slabs and the list, and its output is the node's unless `step`
/// names another.
void lower_gather(Step step, const GatheredRuns& gathered, Lowering& lowering);

}  // namespace junco::backends::cpu
