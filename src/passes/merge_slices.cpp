#include <algorithm>

#include "ops/slice.hpp"
#include "passes/passes.hpp"
#include "passes/slices.hpp"

namespace junco::passes {
namespace {

/// One that does `inner`, and then `outer`.
Slice compose(const std::vector<Taken>& inner, const std::vector<Taken>& outer) {
  Slice slice;
  for (std::size_t axis = 0; axis < inner.size(); ++axis) {
    const std::int64_t start = inner[axis].start + outer[axis].start * inner[axis].step;
    const std::int64_t step = inner[axis].step * outer[axis].step;
    const std::int64_t end = start + outer[axis].count * step;
    slice.begin.push_back(start);
    slice.end.push_back(end < 0 ? INT64_MIN : end);
    slice.strides.push_back(step);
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

void merge_slices(ir::Graph& graph) {
  const std::vector<int> producers = ir::find_producers(graph);
  const std::vector<int> uses = ir::count_uses(graph);
  for (ir::Node& node : graph.nodes) {
    if (node.op.as<Slice>() == nullptr && node.op.as<StridedSlice>() == nullptr) continue;
    const ir::ValueId between = node.inputs[0];
    if (producers[between] < 0 || uses[between] != 1) continue;
    const ir::Node& before = graph.nodes[producers[between]];
    const std::vector<Taken> inner = taken_by(graph, before);
    const std::vector<Taken> outer = inner.empty() ? inner : taken_by(graph, node);
    if (outer.empty()) continue;
    node.op = compose(inner, outer);
    node.inputs = {before.inputs[0]};
  }
}

}  // namespace junco::passes
