#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graph/ir.hpp"
#include "junco/error.hpp"

namespace junco::formats {

class Term;

using Results = std::vector<ir::ValueId>;

/// Says that a formula needs a rank that is unknown. A reader then tries it with each rank.
class UnknownRank : public Unsupported {
 public:
  explicit UnknownRank(ir::ValueId id = ir::no_value)
      : Unsupported("an operand's rank must be known"), value(id) {}

  ir::ValueId value;
};

/// Adds the nodes that one operator of a file becomes.
struct Emitter {
  ir::Graph& graph;
  /// Every node gets it.
  std::string name;
  /// The operator's operands, with `ir::no_value` for an optional one that is left out.
  std::vector<ir::ValueId> inputs = {};

  /// Also `ir::no_value` past the last.
  ir::ValueId input(std::size_t index) const;
  TensorType type(std::size_t index) const { return graph.type(inputs[index]); }
  bool has(std::size_t index) const { return input(index) != ir::no_value; }
  /// An operand's rank. Throws UnknownRank if that is unknown.
  int rank(std::size_t index) const;
  /// An operand that is given, to write formulas with.
  Term operator[](std::size_t index) const;
  /// The elements of an integer operand, if it is a constant. There are none if it is left out.
  std::optional<Ints> known_list(std::size_t index) const;

  ir::ValueId add(const Op& op, List<ir::ValueId> operands) const;
  /// For an operator with several results.
  Results add_all(const Op& op, List<ir::ValueId> operands) const;
  /// Adds a user's operator on `inputs`, and returns all its results.
  Results add_custom(Custom custom, std::vector<Attribute> attributes) const;
  /// As `add`, but gives a constant if the result is small and known already. Arithmetic on halves
  /// stays a node, since a constant of their type would round it.
  ir::ValueId compute(const Op& op, List<ir::ValueId> operands) const;
  /// The same stored values with other scales, or with none.
  ir::ValueId with_quantization(ir::ValueId value, const Quantization& quantization) const;
};

}  // namespace junco::formats
