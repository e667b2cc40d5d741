#pragma once

#include "graph/ir.hpp"

namespace junco::formats::onnx {

/// ONNX has no atan2, so PyTorch exports `atan(y / x)`, moved by pi where `x` is negative. That is
/// NaN at the origin, and has the wrong sign where `y` is 0 and `x` negative. This puts the
/// function itself in the formula's place, and leaves the nodes that nothing then uses.
void restore_atan2(ir::Graph& graph);

}  // namespace junco::formats::onnx
