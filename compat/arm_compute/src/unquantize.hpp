#pragma once

#include "arm_compute/src/live_quantization.hpp"

namespace arm_compute::detail {

/// The same graph with no marked type: those values, its ports among them, are plain integers. The
/// operands of `live` are its last inputs. Throws junco::Unsupported if a node has no such form, or
/// if running that would take longer than making a model.
junco::Graph unquantize(const junco::Graph& marked, LiveQuantization& live);

}  // namespace arm_compute::detail
