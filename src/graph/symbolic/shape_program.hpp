#pragma once

#include <variant>
#include <vector>

#include "graph/symbolic/values.hpp"
#include "ops/operand.hpp"

namespace junco::ir {

/// Works out a program's symbols from its inputs, and checks that what compiling assumed of them
/// holds. For `x[a, 6]` reshaped to `[-1, 4]` it is:
///
///     s0 = axis 0 of input 0;   s0 - 2 >= 0
///     s1 = 6 * s0 / 4;          4 * s1 - 6 * s0 == 0
class ShapeProgram {
 public:
  // Each of these gives the next symbol, or the next few.
  struct ReadDim {
    std::size_t input;
    int axis;
  };
  struct ReadElement {
    std::size_t input;
    std::int64_t index;
  };
  /// Rounds toward zero.
  struct Divide {
    Dim dividend;
    Dim divisor;
  };
  /// For what has no symbolic rule. It has the operands' values where they are needed.
  struct Call {
    /// `dims` runs the operator's `infer` and gives each unknown dimension of `results`.
    /// `elements` runs its reference, and gives every element.
    enum class Gives { dims, elements } gives;
    Op op;
    std::vector<std::optional<Value>> operands;  ///< empty for one that is left out
    ops::Types results;
  };

  // Guards.
  struct ExpectRank {
    std::size_t input;
    int rank;
  };
  struct Expect {
    enum class Is { equal, not_equal, at_least } is;
    Dim dim;
    std::int64_t number = 0;
  };

  using Instruction = std::variant<ReadDim, ReadElement, Divide, Call, ExpectRank, Expect>;

  /// Appends the symbols that the instruction gives. False if it is a guard that fails, or if its
  /// operands are refused.
  static bool step(const Instruction& instruction, ops::Tensors inputs,
                   std::vector<std::int64_t>& symbols);

  /// False if the program does not serve these inputs. It reuses the memory of `symbols`.
  bool run(ops::Tensors inputs, std::vector<std::int64_t>& symbols) const;

  std::vector<Instruction> instructions;
};

}  // namespace junco::ir
