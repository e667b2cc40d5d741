#pragma once

#include <vector>

#include "backends/backend.hpp"

namespace junco::backends::cpu {

/// Joins steps that are LineWork, and of which each alone reads the one before, where a cost model
/// says that it pays. A joined step takes a few lines at a time through all of its stages, so that
/// what lies between them stays in the cache and threads meet only once. No result changes.
void chain_depth_first(std::vector<Step>& steps, const std::vector<int>& uses, int threads);

}  // namespace junco::backends::cpu
