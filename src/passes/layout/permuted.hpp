#pragma once

#include <optional>

#include "graph/editor.hpp"

// How a node runs on operands whose axes are stored in another order.

namespace junco::passes {

/// Axis `i` of a value is axis `order[i]` of the tensor that stores it, so the value is that
/// tensor's Transpose by this order.
using Order = Ints;

Order identity_order(int rank);
Order inverse(const Order& order);
bool is_identity(const Order& order);

bool has_transpose(const ir::Editor& editor);

/// Empty unless the node is a Transpose of a known rank and order.
Order order_of_transpose(const ir::Graph& graph, const ir::Node& node);

/// A node in the terms of stored tensors.
struct Permuted {
  Op op;
  /// The original values. The first `data` of them are to be stored in the order `input`.
  std::vector<ir::ValueId> operands;
  std::size_t data;
  Order input;
  Order output;
  /// Whether operand 1 has an entry for each axis of the result, to be put in the stored order.
  bool has_axis_list = false;
};

/// How many of the first operands hold elements that the result is made of.
std::size_t count_data(const ir::Node& node);

/// Empty unless the node gives the same results, and as fast, on data stored in `order`. Only a
/// Reshape may ask for another `input` order than that.
std::optional<Permuted> permuted(const ir::Graph& graph, const ir::Node& node, const Order& order);

/// The same for Reshape, Squeeze and Unsqueeze.
std::optional<Permuted> permuted_reshape(const ir::Graph& graph, const ir::Node& node,
                                         const Order& order);

/// The order that is left when some axes are removed.
Order without_axes(const Order& order, const std::vector<bool>& is_removed);

}  // namespace junco::passes
