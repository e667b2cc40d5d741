#pragma once

#include <string>
#include <vector>

#include "graph/symbolic/shape_program.hpp"

namespace junco::inspect {

/// What a program's input is called, and each of its extents.
struct NamedInput {
  std::string name;
  std::vector<std::string> extents;
};

/// Writes a program's dimensions as people would, such as `12*batch*(length/2)`.
class SymbolNames {
 public:
  /// A symbol with no formula is named after its operator and `next_number`, which then goes up.
  SymbolNames(const ir::ShapeProgram& program, const std::vector<NamedInput>& inputs,
              int& next_number);

  std::string to_string(const ir::Dim& dim) const;

 private:
  /// Appends the terms of `dim`, each times `factors` and after its sign.
  void add_terms(const ir::Dim& dim, const std::string& factors, std::string& text) const;

  std::vector<std::string> names_;
};

}  // namespace junco::inspect
