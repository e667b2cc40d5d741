#pragma once

#include <deque>
#include <string>

#include "compose/lists.hpp"
#include "junco/graph.hpp"

// A facade writes each layer as a formula of terms, on the public Graph. Its shapes are static.

namespace junco::compat {

using compose::axes_below;
using compose::ints_of;
using compose::is_float;
using compose::no_value;
using compose::require;
using compose::Term;
using compose::ValueId;

class Emitter final : public compose::Emitter {
 public:
  explicit Emitter(Graph& target, std::string node_name = {})
      : compose::Emitter(std::move(node_name)), graph(target) {}
  Emitter(const Emitter&) = delete;

  /// For a value that the graph has already; and back.
  Term term_of(Value value) const;
  Value value_of(ValueId id) const { return id == no_value ? Value() : values_[id].value; }
  /// For the value of a term of this type, which may be stray (any_quantization.hpp).
  Term term_of(Value value, const TensorType& type) const;
  /// A new input of the graph, whose port has the type `storable(type)`.
  Term input(const std::string& port, const TensorType& type) const;
  /// Whether any term has had a stray encoding.
  bool has_strays() const;

  TensorType type_of(ValueId id) const override;
  const Tensor* constant_of(ValueId id) const override;
  /// Copies the tensor.
  ValueId add_constant(Tensor tensor) const override;
  ValueId add_scalar(DType dtype, double number) const override;
  compose::Results add_named(const Op& op, List<ValueId> operands,
                             const std::string& node_name) const override;
  ValueId compute(const Op& op, List<ValueId> operands) const override;

  Graph& graph;

 private:
  struct Known {
    Value value;
    Tensor constant;
    Quantization stray = {};  ///< which the graph knows nothing of
  };
  mutable std::deque<Known> values_;  // by their ids
};

}  // namespace junco::compat
