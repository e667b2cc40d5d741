#pragma once

#include <string>
#include <vector>

#include "graph/symbolic/symbols.hpp"

namespace junco::ir {

/// Whether a program serves many shapes, or only those of its example.
enum class Generality { open, exact };

/// What `read_inputs` found.
struct Inputs {
  /// The positions of those whose elements, and not just their shapes, are read when binding.
  std::vector<std::size_t> read;
  /// For messages: each input's dimensions that the graph had left open, such as "length = 5".
  std::vector<std::vector<std::string>> open_dims;
};

/// The positions of the inputs whose elements decide a shape: those that are shape operands, and
/// the short lists of integers that lead to one.
std::vector<std::size_t> find_read_inputs(const Graph& graph);

/// Gives a symbol to each open dimension of the graph's inputs, and to each element of the small
/// inputs that decide a shape. Dimensions of one name share a symbol where they are equal in the
/// example. Throws BadInput.
Inputs read_inputs(Graph& graph, ops::Tensors example, Symbols& symbols, Generality generality);

}  // namespace junco::ir
