#include <algorithm>
#include <numeric>
#include <utility>

#include "backends/cpu/copy/borders.hpp"
#include "backends/cpu/copy/strided_copy.hpp"
#include "core/dtype.hpp"
#include "graph/view.hpp"
#include "ops/support/arguments.hpp"

namespace junco::backends::cpu {
namespace {

using Strides = std::vector<std::ptrdiff_t>;

Nest nest_over(const Shape& extents, const Strides& output, const Strides& input) {
  std::vector<StridedLoop> loops;
  loops.reserve(extents.rank());
  for (int axis = 0; axis < extents.rank(); ++axis) {
    loops.push_back({extents[axis], {output[axis], input[axis]}});
  }
  return Nest(loops);
}

void lower_node_as(std::vector<ir::ValueId> inputs, const std::vector<StridedCopy>& copies,
                   Lowering& lowering) {
  const auto element_bytes = static_cast<std::ptrdiff_t>(size_of(lowering.site().output().dtype));
  lower_strided_copies({.inputs = std::move(inputs)}, copies, element_bytes, lowering);
}

/// All of a value, to an output that has these strides. Its loops follow the output's memory.
StridedCopy strided_copy_of(ir::ValueId from, const Strides& output, const Lowering& lowering) {
  const Shape& extents = lowering.site().graph.type(from).shape;
  const Strides input = strides_in_memory(from, lowering);
  std::vector<StridedLoop> loops;
  loops.reserve(extents.rank());
  for (int axis = 0; axis < extents.rank(); ++axis) {
    loops.push_back({extents[axis], {output[axis], input[axis]}});
  }
  std::ranges::sort(loops, std::greater(), [](const StridedLoop& loop) { return loop.strides[0]; });
  return {Nest(loops)};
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
void lower(const ir::Copy&, Lowering& lowering) {
  const Site site = lowering.site();
  const auto element_bytes = static_cast<std::ptrdiff_t>(size_of(site.output().dtype));
  for (std::size_t i = 0; i < site.node.inputs.size(); ++i) {
    const ir::ValueId to = site.node.outputs[i];
    lower_strided_copies({.inputs = {site.id(i)}, .outputs = {to}},
                         {strided_copy_of(site.id(i), strides_in_memory(to, lowering), lowering)},
                         element_bytes, lowering);
  }
}

template <>
bool supports(const Concat&, const Site&) {
  return true;
}

template <>
void lower(const Concat& concat, Lowering& lowering) {
  const Site site = lowering.site();
  const int joined = ops::resolve_axis(concat.axis, site.output().shape.rank());
  const Strides strides = strides_in_memory(lowering.output(), lowering);
  std::vector<StridedCopy> copies;
  std::vector<ir::ValueId> inputs = site.node.inputs;
  std::ptrdiff_t start = 0;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const std::ptrdiff_t first =
        std::exchange(start, start + site.input(i).shape[joined] * strides[joined]);
    const ir::View* view = ir::strided_view(site.graph, inputs[i]);
    if (view != nullptr && view->buffer == lowering.output()) {
      inputs[i] = ir::no_value;  // it has been written in its place
      continue;
    }
    StridedCopy& copy = copies.emplace_back(strided_copy_of(inputs[i], strides, lowering));
    copy.start[0] = first;
    copy.input = i;
  }
  lower_node_as(std::move(inputs), copies, lowering);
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
  std::vector<StridedCopy> copies;
  Shape left = site.output().shape;
  std::ptrdiff_t start = 0;
  for (int axis = 0; axis < inner.rank(); ++axis) {
    const std::size_t pair = std::size_t{2} * axis;
    left[axis] = pads[pair];
    copies.push_back({nest_over(left, strides, repeat), {start}, 1});
    start += pads[pair] * strides[axis];
    left[axis] = pads[pair + 1];
    copies.push_back({nest_over(left, strides, repeat), {start + inner[axis] * strides[axis]}, 1});
    left[axis] = inner[axis];
  }
  copies.push_back({nest_over(inner, strides, strides_of(site.input(0))), {start}, 0});
  lower_node_as({site.id(0), value}, copies, lowering);
}

}  // namespace junco::backends::cpu
