#include <algorithm>

#include "ops/support/arguments.hpp"
#include "passes/layout/permuted.hpp"

namespace junco::passes {
namespace {

/// Adjacent axes of a Reshape's input, and the axes of its result that hold the same elements.
struct AxisGroup {
  Ints from;
  Ints to;
};

Ints axes_above_one(const Shape& shape) {
  Ints axes;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] != 1) axes.push_back(axis);
  }
  return axes;
}

/// Takes the smallest group off the ends of `rest`'s lists, if known extents show one.
std::optional<AxisGroup> take_group(AxisGroup& rest, const Shape& x, const Shape& y) {
  AxisGroup left = rest;
  AxisGroup group;
  double products[2] = {1, 1};
  do {
    const bool is_result = products[1] < products[0];
    Ints& axes = is_result ? left.to : left.from;
    if (axes.empty()) return {};
    const std::int64_t extent = (is_result ? y : x)[static_cast<int>(axes.back())];
    products[is_result] *= static_cast<double>(extent);
    if (extent <= 0 || products[is_result] > 0x1p52) return {};
    (is_result ? group.to : group.from).push_back(axes.back());
    axes.pop_back();
  } while (products[0] != products[1]);
  rest = left;
  return group;
}

/// Axes of extent 1 are in no group. Whatever lies between unknown extents is one group.
std::vector<AxisGroup> groups_of(const Shape& x, const Shape& y) {
  AxisGroup rest{axes_above_one(x), axes_above_one(y)};
  std::vector<AxisGroup> groups;
  for (int end = 0; end < 2; ++end) {
    while (const std::optional<AxisGroup> group = take_group(rest, x, y)) groups.push_back(*group);
    std::ranges::reverse(rest.from);
    std::ranges::reverse(rest.to);
  }
  if (!rest.from.empty() || !rest.to.empty()) groups.push_back(rest);
  for (AxisGroup& group : groups) {
    std::ranges::sort(group.from);
    std::ranges::sort(group.to);
  }
  return groups;
}

/// The order in which the `placed` axes are stored as they are listed. Any other axis has extent 1,
/// and goes where a channels-last tensor would have it: first if it leads, else before the next
/// axis, and failing that after the one before.
Order order_around(Ints placed, int rank) {
  const auto find = [&](std::int64_t axis) { return std::ranges::find(placed, axis); };
  const int first = placed.empty() ? rank : static_cast<int>(std::ranges::min(placed));
  const int last = placed.empty() ? rank : static_cast<int>(std::ranges::max(placed));
  for (int axis = last + 1; axis < rank; ++axis) placed.insert(find(axis - 1) + 1, axis);
  for (int axis = last - 1; axis >= 0; --axis) {
    if (axis < first) {
      placed.insert(placed.begin(), axis);
    } else if (find(axis) == placed.end()) {
      placed.insert(find(axis + 1), axis);
    }
  }
  return inverse(placed);
}

std::optional<Permuted> reshape(const ir::Graph& graph, const ir::Node& node, const Order& order) {
  const Shape& x = graph.type(node.inputs[0]).shape;
  const Shape& y = graph.type(node.outputs[0]).shape;
  std::vector<AxisGroup> groups = groups_of(x, y);
  // A group whose axes lie apart gathers where its longest one is stored.
  std::ranges::sort(groups, {}, [&](const AxisGroup& group) {
    const auto length = [&](std::int64_t axis) {
      return static_cast<std::uint64_t>(x[static_cast<int>(axis)]);  // unknown is the longest
    };
    return group.from.empty() ? -1 : order[std::ranges::max(group.from, {}, length)];
  });
  AxisGroup all;
  for (const AxisGroup& group : groups) {
    all.from.insert(all.from.end(), group.from.begin(), group.from.end());
    all.to.insert(all.to.end(), group.to.begin(), group.to.end());
  }
  const bool is_in_place =
      std::ranges::is_sorted(all.from, {}, [&](std::int64_t axis) { return order[axis]; });
  Permuted result{node.op, node.inputs, 1, is_in_place ? order : order_around(all.from, x.rank()),
                  order_around(all.to, y.rank())};

  const auto extents =
      ops::list_argument(node.op.as<Reshape>()->shape, ir::operands_of(graph, node), 1);
  if (!extents) {
    result.has_axis_list = true;
    return graph.type(node.inputs[1]).shape.rank() == 1 ? std::optional(result) : std::nullopt;
  }
  Ints stored(extents->size());
  for (std::size_t i = 0; i < stored.size(); ++i) stored[result.output[i]] = (*extents)[i];
  result.op = Reshape{stored};
  result.operands.resize(1);
  return result;
}

Permuted squeeze(const ir::Node& node, const Order& order, const Ints& axes) {
  std::vector<bool> is_removed(order.size());
  Ints stored;
  for (const int axis : ops::resolve_distinct_axes(axes, static_cast<int>(order.size()))) {
    is_removed[axis] = true;
    stored.push_back(order[axis]);
  }
  return {Squeeze{stored}, {node.inputs[0]}, 1, order, without_axes(order, is_removed)};
}

Permuted unsqueeze(const ir::Node& node, const Order& order, const Ints& axes) {
  const int rank = static_cast<int>(order.size() + axes.size());
  const std::vector<int> added = ops::resolve_distinct_axes(axes, rank);
  Ints placed(order.size());
  for (int axis = 0, old = 0; axis < rank; ++axis) {
    if (std::ranges::count(added, axis) == 0) placed[order[old++]] = axis;
  }
  const Order output = order_around(placed, rank);
  Ints stored(added.size());
  for (std::size_t i = 0; i < added.size(); ++i) stored[i] = output[added[i]];
  return {Unsqueeze{stored}, {node.inputs[0]}, 1, order, output};
}

}  // namespace

std::optional<Permuted> permuted_reshape(const ir::Graph& graph, const ir::Node& node,
                                         const Order& order) {
  if (node.op.as<Reshape>()) return reshape(graph, node, order);
  const auto* removal = node.op.as<Squeeze>();
  const auto* insertion = node.op.as<Unsqueeze>();
  if (!removal && !insertion) return {};
  const std::optional<Ints> axes = ops::list_argument(removal ? removal->axes : insertion->axes,
                                                      ir::operands_of(graph, node), 1);
  if (!axes || axes->empty()) return {};
  return removal ? squeeze(node, order, *axes) : unsqueeze(node, order, *axes);
}

}  // namespace junco::passes
