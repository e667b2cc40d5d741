#pragma once

#include "backends/cpu/lowering.hpp"
#include "ops/scatter.hpp"

// The steps of a scatter that look only at its indices.

namespace junco::backends::cpu {

/// Adds the step that judges every index. Its result holds what `ops::targets_of` gives.
ir::ValueId lower_targets(const ops::Scatter& scatter, Lowering& lowering);

/// Adds the step that lists a `kernels::Placement` for each of the targets, sorted by slice and
/// then by update. Those that are skipped come first.
ir::ValueId lower_sorting(const ops::Scatter& scatter, ir::ValueId targets, Lowering& lowering);

}  // namespace junco::backends::cpu
