#pragma once

#include "formats/onnx/operation.hpp"

namespace junco::formats::onnx {

// In patches.cpp.

/// [count, axes]: the first `count` indices of a tensor with these extents, in row-major order.
Term indices_within(const Term& extents, int axes, const Term& count);

/// The coordinates in the last axis, from the innermost one, as grids have them.
Term reversed(const Term& coordinates);

Results col2im(const Operation& op);
Results deform_conv(const Operation& op);
Results max_roi_pool(const Operation& op);

}  // namespace junco::formats::onnx
