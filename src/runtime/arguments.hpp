#pragma once

#include <span>

#include "junco/model.hpp"
#include "ops/operand.hpp"
#include "runtime/overlaps.hpp"

// Checks of the tensors that a caller passes to a run. Each throws BadInput, and allocates only
// then.

namespace junco::runtime {

void check_inputs(std::span<const Port> ports, ops::Tensors inputs);

/// All that can be checked before the results' shapes are known.
void check_outputs(std::span<const Port> ports, ops::Tensors outputs, ops::Tensors inputs,
                   OverlapFilter& filter);

void check_output_shapes(std::span<const Port> ports, ops::Tensors outputs,
                         std::span<const TensorType> results);

}  // namespace junco::runtime
