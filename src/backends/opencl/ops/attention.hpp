#pragma once

#include "backends/site.hpp"

namespace junco::backends::opencl {

/// Whether a work-group can hold the queries and the sums of this ir::Attention's heads.
bool has_narrow_heads(const Site& site);

}  // namespace junco::backends::opencl
