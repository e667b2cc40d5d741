#pragma once

#include <optional>

#include "backends/cpu/lowering.hpp"
#include "ops/scatter.hpp"

// The steps of a scatter that look only at its indices.

namespace junco::backends::cpu {

/// The targets of constant indices, unless one is refused: that is for a run to report. Where the
/// updates fill whole blocks of slices in order, each block becomes one slice of `scatter`.
std::optional<Ints> known_targets(ops::Scatter& scatter, const Site& site);

/// Adds a constant that holds what `lower_targets`, or with `is_sorted` `lower_sorting`, would
/// give.
ir::ValueId add_known_list(const Ints& targets, bool is_sorted, Lowering& lowering);

/// Adds the step that judges every index. Its result holds what `ops::targets_of` gives.
ir::ValueId lower_targets(const ops::Scatter& scatter, Lowering& lowering);

/// Adds the step that lists a `kernels::Placement` for each of the targets, sorted by slice and
/// then by update. Those that are skipped come first.
ir::ValueId lower_sorting(const ops::Scatter& scatter, ir::ValueId targets, Lowering& lowering);

}  // namespace junco::backends::cpu
