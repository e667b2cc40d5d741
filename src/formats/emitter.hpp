#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compose/term.hpp"
#include "graph/ir.hpp"
#include "junco/error.hpp"

namespace junco::formats {

using compose::Results;
using compose::Term;
using compose::UnknownRank;

static_assert(std::is_same_v<compose::ValueId, ir::ValueId> && compose::no_value == ir::no_value);

/// Adds the nodes that one operator of a file becomes.
struct Emitter : compose::Emitter {
  Emitter(ir::Graph& target, std::string node_name, std::vector<ir::ValueId> operands = {})
      : compose::Emitter(std::move(node_name)), graph(target), inputs(std::move(operands)) {}

  ir::Graph& graph;
  /// The operator's operands, with `ir::no_value` for an optional one that is left out.
  std::vector<ir::ValueId> inputs;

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
  /// Adds a user's operator on `inputs`, and returns all its results.
  Results add_custom(Custom custom, std::vector<Attribute> attributes) const;
  /// The same stored values with other scales, or with none.
  ir::ValueId with_quantization(ir::ValueId value, const Quantization& quantization) const;

  TensorType type_of(ir::ValueId value) const final;
  const Tensor* constant_of(ir::ValueId value) const final;
  /// Shares the tensor's elements.
  ir::ValueId add_constant(Tensor tensor) const final;
  /// A number that a half `dtype` cannot hold keeps float32's digits, and is then no constant.
  ir::ValueId add_scalar(DType dtype, double number) const final;
  Results add_named(const Op& op, List<ir::ValueId> operands,
                    const std::string& node_name) const final;
  /// As `add`, but gives a constant if the result is small and known already. Arithmetic on halves
  /// stays a node, since a constant of their type would round it.
  ir::ValueId compute(const Op& op, List<ir::ValueId> operands) const final;
  Op cast_to(DType dtype) const final;
};

}  // namespace junco::formats
