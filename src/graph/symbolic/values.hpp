#pragma once

#include "graph/ir.hpp"
#include "graph/symbolic/dim.hpp"

// What a compiled graph knows of its values in terms of symbols. A dimension that is not a constant
// is at least 2, so passes can tell whether an axis is empty or is broadcast.

namespace junco::ir {

struct Symbolic {
  Dims dims;
  /// Empty unless binding works out the elements too, and no node computes them. An element is a
  /// plain integer's value, or any other number's bits.
  Dims elements = {};
};

Dims dims_of(const Graph& graph, ValueId id);
Dim elements_in(const Graph& graph, ValueId id);
/// The dimensions that are not 1.
Dims long_dims_of(const Graph& graph, ValueId id);
bool has_open_dims(const Value& value);
/// Whether binding works out its elements.
inline bool is_bound(const Value& value) {
  return value.symbolic && !value.symbolic->elements.empty();
}

/// Gives a value these dimensions, and a type in which those that are not constants are unknown.
void set_dims(Value& value, Dims dims);
Shape shape_at(const Dims& dims, SymbolValues symbols);
TensorType type_at(const Value& value, SymbolValues symbols);
/// Gives every value the shape that it has for these symbols.
void set_shapes(Graph& graph, SymbolValues symbols);

/// An element as `Symbolic::elements` holds it.
std::int64_t read_element(const Tensor& tensor, std::int64_t index);
void write_elements(const Dims& elements, SymbolValues symbols, DType dtype, void* to);
Tensor tensor_at(const TensorType& type, const Dims& elements, SymbolValues symbols);

}  // namespace junco::ir
