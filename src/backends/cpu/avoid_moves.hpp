#pragma once

#include "backends/cpu/job.hpp"

namespace junco::backends::cpu {

/// Lets convolutions do without the copies that only add or drop channels around them. One writes
/// straight into a Concat of channels. A pointwise one also reads a slice of channels in place, and
/// a residual that is padded with channels of zeros without them.
void avoid_moves(std::vector<Job>& jobs, const ir::Graph& graph, const std::vector<int>& uses);

}  // namespace junco::backends::cpu
