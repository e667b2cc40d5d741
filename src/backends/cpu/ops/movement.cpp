#include <algorithm>
#include <numeric>
#include <utility>

#include "backends/cpu/borders.hpp"
#include "backends/cpu/moves.hpp"
#include "core/dtype.hpp"
#include "ops/arguments.hpp"
#include "ops/slice.hpp"

namespace junco::backends::cpu {
namespace {

using Strides = std::vector<std::ptrdiff_t>;

Nest nest_over(const Shape& extents, const Strides& output, const Strides& input) {
  std::vector<Loop> loops;
  loops.reserve(extents.rank());
  for (int axis = 0; axis < extents.rank(); ++axis) {
    loops.push_back({extents[axis], {output[axis], input[axis]}});
  }
  return Nest(loops);
}

void lower_node_as(std::vector<ir::ValueId> inputs, const std::vector<Move>& moves,
                   Lowering& lowering) {
  const auto element_bytes = static_cast<std::ptrdiff_t>(size_of(lowering.site().output().dtype));
  lower_moves({.inputs = std::move(inputs)}, moves, element_bytes, lowering);
}

/// Of a region, to an output that has these strides.
Move move_of(const ops::Region& region, DType dtype, const Strides& output) {
  const auto size = static_cast<std::ptrdiff_t>(size_of(dtype));
  Strides strides;
  for (const std::int64_t stride : region.strides) strides.push_back(stride * size);
  return {nest_over(region.extents, output, strides), {0, region.first * size}};
}

void lower_region(const ops::Region& region, Lowering& lowering) {
  const Site site = lowering.site();
  const DType dtype = site.output().dtype;
  lower_node_as({site.id(0)}, {move_of(region, dtype, strides_of({dtype, region.extents}))},
                lowering);
}

/// The job's companion that gives a value, or null.
const ir::Node* companion_for(ir::ValueId value, const Job& job) {
  const auto found = std::ranges::find(job.companions, value,
                                       [](const ir::Node* node) { return node->outputs[0]; });
  return found == job.companions.end() ? nullptr : *found;
}

/// Writes the job's output, whose axis `i` is axis `order[i]` of the Concat's result.
void lower_concat(const ir::Node& concat, const std::vector<int>& order, Lowering& lowering) {
  const Site site = lowering.site();
  const int joined = ops::resolve_axis(concat.op.as<Concat>()->axis, site.output().shape.rank());
  const Strides strides = strides_of(site.output());
  const std::ptrdiff_t joined_stride = strides[std::ranges::find(order, joined) - order.begin()];
  std::vector<Move> moves;
  std::vector<ir::ValueId> inputs = concat.inputs;
  std::ptrdiff_t start = 0;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const TensorType& part = site.graph.type(inputs[i]);
    const std::ptrdiff_t part_start =
        std::exchange(start, start + part.shape[joined] * joined_stride);
    if (std::ranges::count(lowering.job().placed_operands, inputs[i]) > 0) {
      inputs[i] = ir::no_value;
      continue;
    }
    ops::Region region{0, part.shape, ops::strides_of(part.shape)};
    if (const ir::Node* slice = companion_for(inputs[i], lowering.job())) {
      region = ops::region_of(*slice->op.as<Slice>(), ir::operands_of(site.graph, *slice));
      inputs[i] = slice->inputs[0];
    }
    ops::Region turned = region;
    for (int axis = 0; axis < part.shape.rank(); ++axis) {
      turned.extents[axis] = region.extents[order[axis]];
      turned.strides[axis] = region.strides[order[axis]];
    }
    Move& move = moves.emplace_back(move_of(turned, part.dtype, strides));
    move.start[0] = part_start;
    move.input = i;
  }
  lower_node_as(std::move(inputs), moves, lowering);
}

/// One element of the type, whose real value is zero.
Tensor real_zero(const TensorType& type) {
  const std::int64_t stored = type.quantization.zero_point();
  Tensor zero({type.dtype, {}});
  visit_dtype(type.dtype, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) zero.mutable_values<T>()[0] = static_cast<T>(stored);
  });
  return zero;
}

}  // namespace

template <>
bool supports(const Transpose&, const Site&) {
  return true;
}

template <>
void lower(const Transpose& transpose, Lowering& lowering) {
  const Site site = lowering.site();
  const std::vector<int> order = ops::transposed_axes(transpose, site.operands());
  if (const ir::Node* concat = companion_for(site.id(0), lowering.job())) {
    return lower_concat(*concat, order, lowering);
  }
  const Strides dense = strides_of(site.input(0));
  Strides permuted;
  permuted.reserve(order.size());
  for (const int axis : order) permuted.push_back(dense[axis]);
  lower_node_as({site.id(0)},
                {{nest_over(site.output().shape, strides_of(site.output()), permuted)}}, lowering);
}

template <>
bool supports(const Slice&, const Site&) {
  return true;
}

template <>
void lower(const Slice& slice, Lowering& lowering) {
  lower_region(ops::region_of(slice, lowering.site().operands()), lowering);
}

template <>
bool supports(const StridedSlice&, const Site&) {
  return true;
}

template <>
void lower(const StridedSlice& slice, Lowering& lowering) {
  lower_region(ops::region_of(slice, lowering.site().operands()), lowering);
}

template <>
bool supports(const Concat&, const Site&) {
  return true;
}

template <>
void lower(const Concat&, Lowering& lowering) {
  std::vector<int> order(lowering.site().output().shape.rank());
  std::iota(order.begin(), order.end(), 0);
  lower_concat(lowering.site().node, order, lowering);
}

template <>
bool supports(const Broadcast&, const Site&) {
  return true;
}

template <>
void lower(const Broadcast&, Lowering& lowering) {
  const Site site = lowering.site();
  const Shape& from = site.input(0).shape;
  const Shape& to = site.output().shape;
  const Strides dense = strides_of(site.input(0));
  Strides strides(to.rank());
  for (int axis = 0; axis < from.rank(); ++axis) {
    if (from[axis] != 1) strides[axis + to.rank() - from.rank()] = dense[axis];
  }
  lower_node_as({site.id(0)}, {{nest_over(to, strides_of(site.output()), strides)}}, lowering);
}

template <>
bool supports(const Pad&, const Site&) {
  return true;
}

template <>
void lower(const Pad& pad, Lowering& lowering) {
  const Site site = lowering.site();
  const Ints pads = ops::list_argument(pad.pads, site.operands(), 1).value_or(Ints());
  if (pad.border != Border::constant) return lower_borders(pads, pad.border, lowering);
  const ir::ValueId value =
      site.id(2) != ir::no_value ? site.id(2) : lowering.add_constant(real_zero(site.output()));
  const Shape& inner = site.input(0).shape;
  const Strides strides = strides_of(site.output());
  const Strides repeat(strides.size());

  // Each axis in turn cuts the slabs before and after the input off what is left of the output.
  std::vector<Move> moves;
  Shape left = site.output().shape;
  std::ptrdiff_t start = 0;
  for (int axis = 0; axis < inner.rank(); ++axis) {
    const std::size_t pair = std::size_t{2} * axis;
    left[axis] = pads[pair];
    moves.push_back({nest_over(left, strides, repeat), {start}, 1});
    start += pads[pair] * strides[axis];
    left[axis] = pads[pair + 1];
    moves.push_back({nest_over(left, strides, repeat), {start + inner[axis] * strides[axis]}, 1});
    left[axis] = inner[axis];
  }
  moves.push_back({nest_over(inner, strides, strides_of(site.input(0))), {start}, 0});
  lower_node_as({site.id(0), value}, moves, lowering);
}

}  // namespace junco::backends::cpu
