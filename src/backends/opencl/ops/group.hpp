#pragma once

#include "backends/site.hpp"

namespace junco::backends::opencl {

/// Whether group.cl has an instruction that gives the same result as the node's own kernel.
bool can_join_group(const Site& site);

}  // namespace junco::backends::opencl
