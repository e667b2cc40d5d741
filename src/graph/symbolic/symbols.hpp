#pragma once

#include <array>
#include <map>
#include <set>

#include "graph/symbolic/shape_program.hpp"

namespace junco::ir {

/// Answers questions about dimensions while a graph is compiled, and writes its ShapeProgram.
///
/// Compiling always has an example: the inputs of the run that needs the program. A question that
/// the expressions cannot settle is answered for the example, and the answer becomes a *guard*. If
/// `less(length, 512)` is true of a length of 20, the program serves every length below 512, and a
/// longer one gets a program of its own. So there is no solver, and no answer is a guess.
class Symbols {
 public:
  explicit Symbols(ops::Tensors example) : inputs_(example) {}

  /// What the symbols stand for in the example.
  SymbolValues example() const { return values_; }
  ShapeProgram finish() && { return std::move(program_); }

  /// Adds an instruction, and returns the symbols that it gives.
  Dims add(ShapeProgram::Instruction instruction);
  /// Without the symbols that guards have since found equal to something else.
  Dim simplified(const Dim& dim) const;
  Dims simplified(Dims dims) const;

  bool equal(const Dim& a, const Dim& b);
  bool less(const Dim& a, const Dim& b);
  // These give `a` on a tie.
  Dim min(const Dim& a, const Dim& b) { return less(b, a) ? b : a; }
  Dim max(const Dim& a, const Dim& b) { return less(a, b) ? b : a; }
  /// Keeps the program to the example's number, and returns that.
  std::int64_t fix(const Dim& dim);
  /// For a tensor's dimension: the constant 0 or 1, or else one that is at least 2.
  Dim as_extent(const Dim& dim);
  /// For arithmetic: a constant, or else one so small that a few such overflow nothing.
  Dim as_number(const Dim& dim);
  /// Rounds toward zero. The divisor is not 0 in the example.
  Dim quotient(const Dim& dividend, const Dim& divisor);

 private:
  using Is = ShapeProgram::Expect::Is;

  std::int64_t in_example(const Dim& dim) const;
  /// Whether it is at least 0 for any symbols that are dimensions.
  bool is_never_negative(const Dim& dim) const;
  /// Adds a guard that compares it with 0.
  void expect(Is is, const Dim& dim);

  ops::Tensors inputs_;
  ShapeProgram program_;
  std::vector<std::int64_t> values_;
  std::vector<std::int64_t> least_;  // by symbol: 2 for a dimension, and else 0 for unknown
  std::map<int, Dim> replacements_;  // each is of earlier symbols
  std::array<std::set<Dim, DimOrder>, 3> guards_;
  std::map<Dim, std::map<Dim, Dim, DimOrder>, DimOrder> quotients_;
};

}  // namespace junco::ir
