#pragma once

#include <functional>
#include <vector>

#include "formats/term.hpp"

namespace junco::formats {

using Terms = std::vector<Term>;

struct Stepped {
  Terms carried;
  /// From one step, what it gives. From all, those stacked along a new first axis.
  Terms results;
};

/// May use no term but its arguments, since it may be adding to another graph.
using StepFormula = std::function<Stepped(const Terms& slices, const Terms& carried)>;

/// Applies a formula at each place along the first axis of `sequences`. A short, known length is
/// unrolled, and any other becomes a Loop.
Stepped step_through(const Terms& sequences, const Terms& carried, const StepFormula& formula);

}  // namespace junco::formats
