#pragma once

#include <vector>

#include "backends/cpu/job.hpp"

namespace junco::backends::cpu {

/// Joins elementwise jobs into groups that have one result, and makes a group the tail of a product
/// where it can. What is joined takes the place of its last job.
void join_elementwise(const ir::Graph& graph, const ir::Usage& usage, std::vector<Job>& jobs);

}  // namespace junco::backends::cpu
