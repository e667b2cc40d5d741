#include <algorithm>
#include <optional>

#include "ops/dispatch.hpp"
#include "ops/slice.hpp"
#include "ops/support/arguments.hpp"
#include "passes/passes.hpp"
#include "passes/simplify/slices.hpp"

namespace junco::passes {
namespace {

/// NumPy's `begin:end:step` along one axis. By default it takes everything.
struct AxisRange {
  std::int64_t begin = 0;
  std::int64_t end = INT64_MAX;
  std::int64_t step = 1;

  bool operator==(const AxisRange&) const = default;
};

AxisRange range_of(const Taken& taken) {
  const std::int64_t end = taken.start + taken.count * taken.step;
  return {taken.start, end < 0 ? INT64_MIN : end, taken.step};
}

/// Empty if the range takes nothing from an axis of this extent.
std::optional<Taken> taken_from(std::int64_t extent, const AxisRange& range) {
  const Slice slice{{range.begin}, {range.end}, {range.step}};
  const TensorType line{DType::u8, {extent}};
  const ops::Operand in[] = {{&line}};
  const std::int64_t count = ops::infer(slice, in)[0].shape[0];
  if (count == 0) return {};
  const ops::Region region = ops::region_of(slice, in);
  return Taken{region.first, count == 1 ? 1 : region.strides[0], count};
}

/// One range that does `inner`, and then `outer`. An open extent allows only one of them to cut.
std::optional<AxisRange> compose_ranges(const AxisRange& inner, const AxisRange& outer,
                                        std::int64_t extent) {
  if (inner == AxisRange{}) return outer;
  if (outer == AxisRange{}) return inner;
  const auto first = extent == Shape::unknown ? std::nullopt : taken_from(extent, inner);
  const auto second = first ? taken_from(first->count, outer) : std::nullopt;
  if (!second) return {};
  return range_of(
      {first->start + second->start * first->step, first->step * second->step, second->count});
}

/// An entry for each of the operator's own bounds. Empty unless those are constants.
template <class T>
std::vector<AxisRange> listed_ranges(const T& slice, ops::Operands in) {
  const std::optional<Ints> begin = ops::list_argument(slice.begin, in, 1);
  const std::optional<Ints> end = ops::list_argument(slice.end, in, 2);
  const std::optional<Ints> steps = ops::list_argument(slice.strides, in, 3);
  std::vector<AxisRange> ranges;
  for (std::size_t i = 0; begin && end && steps && i < begin->size(); ++i) {
    ranges.push_back({(*begin)[i], (*end)[i], steps->empty() ? 1 : (*steps)[i]});
  }
  return ranges;
}

std::vector<AxisRange> ranges_by_axis(const Slice& slice, ops::Operands in, int rank) {
  const std::vector<AxisRange> listed = listed_ranges(slice, in);
  const std::optional<Ints> axes = ops::list_argument(slice.axes, in, 4);
  if (listed.empty() || !axes) return {};
  std::vector<AxisRange> ranges(rank);
  for (std::size_t i = 0; i < listed.size(); ++i) {
    ranges[axes->empty() ? i : ops::resolve_axis((*axes)[i], rank)] = listed[i];
  }
  return ranges;
}

std::vector<AxisRange> ranges_by_axis(const StridedSlice& slice, ops::Operands in, int rank) {
  std::vector<AxisRange> ranges = listed_ranges(slice, in);
  if (ranges.empty() || (slice.shrink_mask | slice.new_axis_mask | slice.ellipsis_mask) != 0) {
    return {};
  }
  ranges.resize(rank);
  for (int axis = 0; axis < rank; ++axis) {
    AxisRange& range = ranges[axis];
    if ((slice.begin_mask >> axis & 1) != 0) range.begin = range.step < 0 ? INT64_MAX : 0;
    if ((slice.end_mask >> axis & 1) != 0) range.end = range.step < 0 ? INT64_MIN : INT64_MAX;
  }
  return ranges;
}

bool is_slice(const ir::Node& node) { return node.op.as<Slice>() || node.op.as<StridedSlice>(); }

/// A range for each axis. Empty unless the slice keeps its axes and has known bounds.
std::vector<AxisRange> ranges_of(const ir::Graph& graph, const ir::Node& node) {
  const Shape& input = graph.type(node.inputs[0]).shape;
  if (!input.has_rank()) return {};
  if (input.is_static()) {
    std::vector<AxisRange> ranges;
    for (const Taken& taken : taken_by(graph, node)) ranges.push_back(range_of(taken));
    return ranges;
  }
  const std::vector<ops::Operand> in = ir::operands_of(graph, node);
  if (const auto* slice = node.op.as<Slice>()) return ranges_by_axis(*slice, in, input.rank());
  return ranges_by_axis(*node.op.as<StridedSlice>(), in, input.rank());
}

/// One Slice that does `first`, and then `second`.
std::optional<Slice> merged_slice(const ir::Graph& graph, const ir::Node& first,
                                  const ir::Node& second) {
  const std::vector<AxisRange> inner = ranges_of(graph, first);
  const std::vector<AxisRange> outer = ranges_of(graph, second);
  if (inner.empty() || outer.size() != inner.size()) return {};
  const Shape& input = graph.type(first.inputs[0]).shape;
  Slice slice;
  for (int axis = 0; axis < input.rank(); ++axis) {
    const std::optional<AxisRange> range = compose_ranges(inner[axis], outer[axis], input[axis]);
    if (!range) return {};
    slice.begin.push_back(range->begin);
    slice.end.push_back(range->end);
    slice.strides.push_back(range->step);
  }
  return slice;
}

}  // namespace

std::vector<Taken> taken_by(const ir::Graph& graph, const ir::Node& node) {
  const auto* slice = node.op.as<Slice>();
  const auto* strided = node.op.as<StridedSlice>();
  if (slice == nullptr && strided == nullptr) return {};
  const Shape& input = graph.type(node.inputs[0]).shape;
  const Shape& result = graph.type(node.outputs[0]).shape;
  const auto is_known = [&](ir::ValueId id) { return id == ir::no_value || graph.constant(id); };
  if (!input.is_static() || !result.is_static() || result.elements() == 0 ||
      !std::all_of(node.inputs.begin() + 1, node.inputs.end(), is_known)) {
    return {};
  }
  const std::vector<ops::Operand> in = ir::operands_of(graph, node);
  const ops::Region region = slice ? ops::region_of(*slice, in) : ops::region_of(*strided, in);
  if (region.extents != result) return {};

  const ops::Strides dense = ops::strides_of(input);
  std::vector<Taken> axes(input.rank());
  for (int axis = 0; axis < input.rank(); ++axis) {
    const std::int64_t step = result[axis] == 1 ? 1 : region.strides[axis] / dense[axis];
    axes[axis] = {region.first / dense[axis] % input[axis], step, result[axis]};
  }
  return axes;
}

void merge_slices(ir::Editor& editor) {
  editor.for_each_node([&](const ir::Node& node) {
    const ir::Node* before = is_slice(node) ? editor.private_producer(node.inputs[0]) : nullptr;
    if (before == nullptr || !is_slice(*before)) return;
    if (const std::optional<Slice> slice = merged_slice(editor.graph(), *before, node)) {
      editor.replace(node, *slice, {before->inputs[0]});
    }
  });
}

}  // namespace junco::passes
