#pragma once

#include <vector>

#include "graph/editor.hpp"
#include "passes/simplify/formulas/formula.hpp"

namespace junco::passes::formulas {

/// Float nodes that compute one value from one other and from constants. Nothing else reads what
/// lies between the two.
struct Region {
  ir::ValueId input;
  std::vector<const ir::Node*> nodes;  ///< the last first
};

/// The regions of a few nodes that end in `last` and apply some function, the largest first.
std::vector<Region> regions_ending_in(const ir::Node& last, const ir::Editor& editor);

struct Reading {
  Formula formula;
  /// The last axes of the input, which every reduction is over, and their elements. If those are
  /// not known, a number that no constant equals stands for them, as a symbol would.
  int reduced_axes = 0;
  double reduced_elements = 1;
  /// Whether the formula has that symbol, which no operator's field may then take.
  bool sums_open_axes = false;
};

/// The formula is unknown unless the result is sure to have the input's type.
Reading read(const Region& region, const ir::Graph& graph);

}  // namespace junco::passes::formulas
