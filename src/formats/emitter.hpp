#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graph/ir.hpp"

namespace junco::formats {

using Results = std::vector<ir::ValueId>;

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
  /// The elements of an integer operand, if it is a constant. There are none if it is left out.
  std::optional<Ints> known_list(std::size_t index) const;

  ir::ValueId add(const Op& op, List<ir::ValueId> operands) const;
  /// Adds a user's operator on `inputs`, and returns all its results.
  Results add_custom(Custom custom, std::vector<Attribute> attributes) const;
  /// As `add`, but gives a constant if the result is known already. For small tensors.
  ir::ValueId compute(const Op& op, List<ir::ValueId> operands) const;
  /// The same stored values with other scales, or with none.
  ir::ValueId with_quantization(ir::ValueId value, const Quantization& quantization) const;
};

}  // namespace junco::formats
