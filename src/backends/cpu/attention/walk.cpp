#include "backends/cpu/attention/walk.hpp"

#include <algorithm>
#include <functional>

#include "ops/arguments.hpp"
#include "ops/elements.hpp"
#include "ops/slice.hpp"

namespace junco::backends::cpu::attention {
namespace {

/// Without legs of one step, and with those that run on merged.
Walk simplified(const Walk& walk) {
  Walk result;
  for (const Leg& leg : walk) {
    if (leg.extent == 1) continue;
    if (!result.empty() && result.back().stride == leg.extent * leg.stride) {
      result.back() = {result.back().extent * leg.extent, leg.stride};
    } else {
      result.push_back(leg);
    }
  }
  return result;
}

void append(Walk& walk, const Walk& inner) { walk.insert(walk.end(), inner.begin(), inner.end()); }

/// Empty for a Gather that does not pick one valid index.
std::optional<ops::Region> region_of(const ir::Graph& graph, const ir::Node& node) {
  const std::vector<ops::Operand> operands = ir::operands_of(graph, node);
  if (const auto* slice = node.op.as<Slice>()) return ops::region_of(*slice, operands);
  if (const auto* slice = node.op.as<StridedSlice>()) return ops::region_of(*slice, operands);
  Shape extents = graph.type(node.inputs[0]).shape;
  const ops::Strides strides = ops::strides_of(extents);
  const int axis = ops::resolve_axis(node.op.as<Gather>()->axis, extents.rank());
  const std::int64_t index = ops::load<std::int64_t>(*graph.constant(node.inputs[1]))[0];
  if (index < 0 || index >= extents[axis]) return {};
  extents[axis] = 1;
  return ops::Region{index * strides[axis], extents, strides};
}

std::optional<View> sliced(const View& view, const std::vector<Walk>& axes, const Shape& shape,
                           const ops::Region& region) {
  View result{view.source, view.first + offset_at(view.walk, region.first), {}};
  const ops::Strides dense = ops::strides_of(shape);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const std::int64_t extent = region.extents[axis];
    if (extent == 1) continue;
    if (axes[axis].size() != 1) return {};
    result.walk.push_back({extent, region.strides[axis] / dense[axis] * axes[axis][0].stride});
  }
  return result;
}

}  // namespace

std::optional<std::vector<Walk>> cut(const Walk& walk, const Shape& shape) {
  Walk legs = simplified(walk);
  auto leg = legs.begin();
  std::vector<Walk> axes;
  for (std::int64_t left : shape) {
    Walk& axis = axes.emplace_back();
    while (left > 1) {
      const std::int64_t taken = std::min(left, leg->extent);
      if (left % taken != 0 || leg->extent % taken != 0) return {};
      left /= taken;
      leg->extent /= taken;
      axis.push_back({taken, leg->stride * leg->extent});
      if (leg->extent == 1) ++leg;
    }
  }
  return axes;
}

std::optional<Walk> broadcast(const Walk& walk, const Shape& shape, const Shape& wider) {
  const std::optional<std::vector<Walk>> axes = cut(walk, shape);
  if (!axes) return {};
  Walk result;
  for (int axis = 0, own = shape.rank() - wider.rank(); axis < wider.rank(); ++axis, ++own) {
    append(result, own >= 0 && shape[own] == wider[axis] ? (*axes)[own] : Walk{{wider[axis], 0}});
  }
  return result;
}

Walk inverse(const Walk& walk) {
  std::vector<std::pair<std::int64_t, Leg>> by_stride;
  by_stride.reserve(walk.size());
  std::int64_t steps = 1;
  for (auto leg = walk.rbegin(); leg != walk.rend(); steps *= leg->extent, ++leg) {
    by_stride.emplace_back(leg->stride, Leg{leg->extent, steps});
  }
  std::ranges::sort(by_stride, std::greater(), [](const auto& entry) { return entry.first; });
  Walk result;
  result.reserve(walk.size());
  for (const auto& entry : by_stride) result.push_back(entry.second);
  return result;
}

std::int64_t offset_at(const Walk& walk, std::int64_t step) {
  std::int64_t offset = 0;
  for (auto leg = walk.rbegin(); leg != walk.rend(); step /= leg->extent, ++leg) {
    offset += step % leg->extent * leg->stride;
  }
  return offset;
}

View whole(const ir::Graph& graph, ir::ValueId id) {
  return {id, 0, {{graph.type(id).shape.elements(), 1}}};
}

bool only_reshapes(const ir::Graph& graph, const ir::Node& node) {
  if (!node.is_view) return false;
  const TensorType& from = graph.type(node.inputs[0]);
  const TensorType& to = graph.type(node.outputs[0]);
  return from.encoding() == to.encoding() && from.shape.elements() == to.shape.elements();
}

bool only_moves(const ir::Graph& graph, const ir::Node& node) {
  if (const auto* gather = node.op.as<Gather>()) {
    const Tensor* indices = graph.constant(node.inputs[1]);
    return gather->batch_axes == 0 && indices != nullptr && indices->elements() == 1;
  }
  return only_reshapes(graph, node) || node.op.as<Transpose>() || node.op.as<Broadcast>() ||
         node.op.as<Slice>() || node.op.as<StridedSlice>();
}

std::optional<View> moved(View view, const ir::Graph& graph, const ir::Node& node) {
  if (only_reshapes(graph, node)) return view;
  const Shape& shape = graph.type(node.inputs[0]).shape;
  if (node.op.as<Broadcast>()) {
    std::optional<Walk> walk = broadcast(view.walk, shape, graph.type(node.outputs[0]).shape);
    if (!walk) return {};
    return View{view.source, view.first, std::move(*walk)};
  }
  const std::optional<std::vector<Walk>> axes = cut(view.walk, shape);
  if (!axes) return {};
  if (const auto* transpose = node.op.as<Transpose>()) {
    view.walk.clear();
    for (const int axis : ops::transposed_axes(*transpose, ir::operands_of(graph, node))) {
      append(view.walk, (*axes)[axis]);
    }
    return view;
  }
  const std::optional<ops::Region> region = region_of(graph, node);
  return region ? sliced(view, *axes, shape, *region) : std::nullopt;
}

}  // namespace junco::backends::cpu::attention
