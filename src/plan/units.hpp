#pragma once

#include <vector>

#include "plan/program.hpp"

namespace junco::plan {

/// Fills in the program's units and its key symbols.
void find_units(Program& program);

/// The node's operands that decide a shape, and whose elements binding works out.
std::vector<ir::ValueId> bound_shape_operands(const ir::Graph& graph, const ir::Node& node);

/// For a scope, makes a graph show a unit's values as a backend is to see them for these symbols.
class UnitInstance {
 public:
  UnitInstance(const Unit& unit, ir::Graph& graph, ir::SymbolValues symbols);
  UnitInstance(const UnitInstance&) = delete;
  UnitInstance& operator=(const UnitInstance&) = delete;
  ~UnitInstance();

 private:
  const Unit& unit_;
  ir::Graph& graph_;
  std::vector<Tensor> hidden_;
};

}  // namespace junco::plan
