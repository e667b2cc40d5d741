#pragma once

#include <vector>

#include "backends/cpu/job.hpp"

namespace junco::backends::cpu {

/// Gives a Concat the slices that it alone reads, and a Transpose such a Concat, so that each part
/// is one move. Pairs the minimum of a float32 tensor with its maximum, so that it is read once.
void find_companions(const ir::Graph& graph, const std::vector<int>& uses, std::vector<Job>& jobs);

}  // namespace junco::backends::cpu
