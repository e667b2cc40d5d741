#pragma once

#include "graph/editor.hpp"
#include "inspect/inspect.hpp"

namespace junco::inspect {

/// Compares each value that `passes::fuse_qdq` has replaced with what the written nodes give for
/// the same quantized operands. They may be one step apart, or what the floats' rounding allows.
std::optional<Difference> check_qdq(const ir::Graph& written, const ir::Graph& fused,
                                    const std::vector<ir::Replacement>& replacements,
                                    ops::Tensors inputs, double tolerance);

}  // namespace junco::inspect
