#pragma once

#include <optional>

#include "graph/ir.hpp"

// The nodes that only multiply by a number, which attention takes into its own scales.

namespace junco::passes {

/// What an activation multiplies by, or 0 if it does anything else.
double factor_in(const Activation& function);

struct Scaled {
  ir::ValueId operand;
  double factor;
};

/// Empty unless the node only multiplies float32 values by a moderate number.
std::optional<Scaled> as_scaling(const ir::Graph& graph, const ir::Node& node);

/// The one element of a float32 constant.
std::optional<float> number_of(const ir::Graph& graph, ir::ValueId id);

}  // namespace junco::passes
