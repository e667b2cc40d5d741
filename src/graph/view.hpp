#pragma once

#include <optional>
#include <vector>

#include "graph/ir.hpp"
#include "graph/symbolic/dim.hpp"

// Where a tensor's elements lie within another's. Offsets and strides count elements.

namespace junco::ir {

/// A loop over elements.
struct Leg {
  Dim extent;
  Dim stride;

  bool operator==(const Leg&) const = default;
};

/// Nested loops, the outermost first, that visit a tensor's elements in row-major order. A walk has
/// no shape, so a Reshape leaves it as it is. For the transpose of a [2, 3] matrix it is
/// {3, 1}, {2, 3}.
using Walk = std::vector<Leg>;

/// A value that has no memory of its own. The memory plan gives a step the address of its first
/// element, so a new offset needs no new plan.
struct View {
  ValueId buffer;
  Dim offset = 0;
  /// The walk along each axis, which has no legs for an axis of 1. Empty for a *dense* view, whose
  /// elements follow each other; only some nodes can read or write one that is not.
  std::vector<Walk> axes = {};
};

/// Null unless the value is a view that is not dense.
inline const View* strided_view(const Graph& graph, ValueId id) {
  const View* view = id == no_value ? nullptr : graph.values[id].view.get();
  return view != nullptr && !view->axes.empty() ? view : nullptr;
}

/// The value whose memory holds this one, and is no view, and where in it this one starts.
View home_of(const Graph& graph, ValueId id);

/// The walk along each axis of a dense tensor.
std::vector<Walk> dense_axes(const Dims& dims);
Walk joined(const std::vector<Walk>& axes);
bool is_dense(const Walk& walk);

/// The walk along each axis of `dims`. Empty if an axis would end in the middle of a leg.
std::optional<std::vector<Walk>> cut(const Walk& walk, const Dims& dims);

/// The axes of a tensor of `dims`, repeated to fill `wider`.
std::vector<Walk> broadcast(const std::vector<Walk>& axes, const Dims& dims, const Dims& wider);

/// For a walk that visits each element of a dense tensor once: the step at which it does so.
std::optional<Walk> inverse(const Walk& walk);

}  // namespace junco::ir
