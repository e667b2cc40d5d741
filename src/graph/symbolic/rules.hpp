#pragma once

#include <optional>
#include <vector>

#include "graph/symbolic/symbols.hpp"

// The symbolic counterparts of the common operators' `infer` and `reference`. A rule is asked only
// about operands that `infer` has accepted for the example. It must put every question to Symbols
// that `infer` would ask of an open dimension, so that the guards refuse what `infer` would.

namespace junco::ir {

/// Longer lists are data, and decide no shape.
constexpr std::int64_t most_known_elements = 32;

/// A node of a graph that is being compiled, with its operands as they are in the example.
class Example {
 public:
  Example(const Graph& of_graph, const Node& of_node, Symbols& with_symbols);
  Example(const Example&) = delete;
  Example& operator=(const Example&) = delete;

  ops::Operands operands() const { return operands_; }
  bool has(std::size_t i) const { return ops::has(operands_, i); }
  bool knows(std::size_t i) const { return has(i) && operands_[i].value != nullptr; }
  Dims dims(std::size_t i) const;
  /// Of an operand that it knows.
  Dims elements(std::size_t i) const;
  /// Those of operand `i` if it is given, and else the field that it would replace.
  Dims list(const Ints& field, std::size_t i) const;
  /// Keeps the program to the example's elements of an operand, if it is given.
  void fix_elements(std::size_t i) const;

  const Graph& graph;
  const Node& node;
  Symbols& symbols;

 private:
  ops::Types types_;
  std::vector<Tensor> tensors_;
  std::vector<ops::Operand> operands_;
};

/// The dimensions of its one result, which has that shape in the example, if there is a rule.
std::optional<Dims> infer_dims(const Example& example, const Shape& result);

/// The elements of its one result, which has that type, if the operator has a rule for them.
/// The example knows all the operands, unless the operator is ShapeOf.
std::optional<Dims> compute_elements(const Example& example, const TensorType& result);

/// `start + i * stride`, for `i` below `count`.
struct SliceRange {
  Dim start;
  std::int64_t stride;
  Dim count;
  int result_axis;  ///< -1 where the result drops the axis
};

/// What a Slice or a StridedSlice takes from each axis of its input.
std::vector<SliceRange> slice_ranges(const Example& example);

}  // namespace junco::ir
