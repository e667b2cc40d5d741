#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "junco/error.hpp"
#include "junco/list.hpp"
#include "junco/op.hpp"
#include "junco/tensor.hpp"

namespace junco::compose {

/// A value, as its emitter numbers it.
using ValueId = std::int32_t;
/// An optional operand that is left out.
constexpr ValueId no_value = -1;

using Results = std::vector<ValueId>;

/// Says that a formula needs a rank that is unknown, and whose it is if that is known.
class UnknownRank : public Unsupported {
 public:
  explicit UnknownRank(ValueId id = no_value)
      : Unsupported("an operand's rank must be known"), value(id) {}

  ValueId value;
};

/// Adds the nodes that one operator of a file, or one layer of a facade, becomes. It is all that a
/// formula knows of its graph: readers implement it on `ir::Graph`, and facades on the public one.
class Emitter {
 public:
  virtual TensorType type_of(ValueId value) const = 0;
  /// Null unless the value is a constant.
  virtual const Tensor* constant_of(ValueId value) const = 0;

  virtual ValueId add_constant(Tensor tensor) const = 0;
  virtual ValueId add_scalar(DType dtype, double number) const = 0;
  /// Returns all the results.
  virtual Results add_named(const Op& op, List<ValueId> operands,
                            const std::string& node_name) const = 0;
  Results add_all(const Op& op, List<ValueId> operands) const {
    return add_named(op, operands, name);
  }
  /// For an operator with one result. Arithmetic on known shapes gives a constant, and no node.
  virtual ValueId compute(const Op& op, List<ValueId> operands) const = 0;
  /// The operator with which a formula changes a value's type.
  virtual Op cast_to(DType dtype) const { return Cast{dtype}; }

  /// Every node gets it.
  std::string name;

 protected:
  explicit Emitter(std::string node_name) : name(std::move(node_name)) {}
  Emitter(const Emitter&) = default;
  Emitter(Emitter&&) = default;
  ~Emitter() = default;
};

}  // namespace junco::compose
