#include "backends/opencl/ops/remap.hpp"
#include "ops/pad.hpp"
#include "ops/slice.hpp"
#include "ops/support/arguments.hpp"

namespace junco::backends::opencl {
namespace {

template <class Slicing>
void lower_slice(const Slicing& slice, Lowering& lowering) {
  const ops::Region region = ops::region_of(slice, lowering.site().operands());
  move(lowering, lowering.output(), lowering.input(0).from(region.first), region.extents,
       ops::strides_of(region.extents), region.strides);
}

}  // namespace

template <>
bool supports(const Transpose&, const Site&, const Traits&) {
  return true;
}

template <>
void lower(const Transpose& transpose, Lowering& lowering) {
  const Operand x = lowering.input(0);
  const std::vector<int> order = ops::transposed_axes(transpose, lowering.site().operands());
  const ops::Strides dense = ops::strides_of(x.type.shape);
  ops::Strides strides{};
  for (std::size_t axis = 0; axis < order.size(); ++axis) strides[axis] = dense[order[axis]];
  const Shape& shape = lowering.output().type.shape;
  move(lowering, lowering.output(), x, shape, ops::strides_of(shape), strides);
}

template <>
bool supports(const Slice&, const Site&, const Traits&) {
  return true;
}

template <>
void lower(const Slice& slice, Lowering& lowering) {
  lower_slice(slice, lowering);
}

template <>
bool supports(const StridedSlice&, const Site&, const Traits&) {
  return true;
}

template <>
void lower(const StridedSlice& slice, Lowering& lowering) {
  lower_slice(slice, lowering);
}

template <>
bool supports(const Broadcast&, const Site&, const Traits&) {
  return true;
}

template <>
void lower(const Broadcast&, Lowering& lowering) {
  move(lowering, lowering.output(), lowering.input(0));
}

template <>
bool supports(const Concat&, const Site&, const Traits&) {
  return true;
}

template <>
void lower(const Concat& concat, Lowering& lowering) {
  const Operand& y = lowering.output();
  const int axis = ops::resolve_axis(concat.axis, y.type.shape.rank());
  const ops::Strides strides = ops::strides_of(y.type.shape);
  std::int64_t first = 0;
  for (const ir::ValueId id : lowering.site().node.inputs) {
    const Shape& shape = lowering.site().graph.type(id).shape;
    if (shape.elements() == 0) continue;
    move(lowering, y.from(first * strides[axis]), lowering.operand(id), shape, strides,
         ops::strides_of(shape));
    first += shape[axis];
  }
}

template <>
bool supports(const Pad&, const Site&, const Traits&) {
  return true;
}

template <>
void lower(const Pad& pad, Lowering& lowering) {
  const Ints pads = ops::list_argument(pad.pads, lowering.site().operands(), 1).value();
  const Operand x = lowering.input(0);
  const Operand given = lowering.input(2);
  const Operand fill = given ? given : upload_number(lowering, lowering.site().output(), 0);
  remap(lowering, x, fill, [&](int axis, std::int64_t output) -> std::int64_t {
    const std::int64_t place = output - pads[std::size_t{2} * axis];
    const std::int64_t extent = x.type.shape[axis];
    if (place >= 0 && place < extent) return place;
    return pad.border == Border::constant ? -1 : ops::place_within(place, extent, pad.border);
  });
}

}  // namespace junco::backends::opencl
