#include <algorithm>

#include "backends/opencl/ops/primitives.hpp"
#include "ops/gather.hpp"
#include "ops/scatter.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/shapes.hpp"

// Gathers and scatters, whose indices are operand 1.

namespace junco::backends::opencl {
namespace {

/// How each row of indices picks from a tensor.
struct Picking {
  Shape tensor;
  int first_axis;
  int depth;
  std::int64_t rows;
  /// The indices' shape, where a row's own place gives the other axes. Else a scalar.
  Shape places;
  bool negative_from_end;
  OutOfRange out_of_range = OutOfRange::refuse;
};

std::int64_t elements_between(const Shape& shape, int first, int end) {
  return ops::extents_between(shape, first, end).elements();
}

/// Gives an offset for each row.
Operand locate(Lowering& lowering, const Picking& picking, const Refusal& refuse) {
  const Operand indices = lowering.input(1);
  ops::Strides strides = ops::strides_of(picking.tensor);
  params::Locate parameters{{},
                            type_of(indices),
                            picking.depth,
                            {},
                            {},
                            picking.negative_from_end,
                            to_int(picking.out_of_range)};
  for (int k = 0; k < picking.depth; ++k) {
    parameters.extents[k] = to_int(picking.tensor[picking.first_axis + k]);
    parameters.strides[k] = to_int(std::exchange(strides[picking.first_axis + k], 0));
  }
  parameters.bases = picking.places.rank() > 0 ? layout_of(picking.places, {strides}, 1)
                                               : layout_of({picking.rows}, {ops::Strides{}}, 1);

  Operand offsets = lowering.scratch({DType::i32, {picking.rows}});
  const Operand fault =
      picking.out_of_range == OutOfRange::refuse ? lowering.expect_fault(refuse) : Operand{};
  lowering.launch({"indexing", "locate"}, {offsets, fault, indices}, parameters, picking.rows);
  if (fault) lowering.launch({"indexing", "note_fault"}, {fault, indices}, parameters, 1);
  return offsets;
}

/// The axes before the picked ones make lines, of which the first `batch_axes` have indices of
/// their own.
void gather(Lowering& lowering, const Picking& picking, int batch_axes) {
  const Shape& shape = picking.tensor;
  const int end = picking.first_axis + picking.depth;
  const Shape picked = ops::extents_between(shape, picking.first_axis, end);
  const Operand offsets = locate(lowering, picking, [picked](const Fault& fault) {
    ops::refuse_gather_index(fault.index, fault.position, picked[fault.position % picked.rank()]);
  });
  const Operand x = lowering.input(0);
  const Operand& y = lowering.output();
  params::Gather parameters{
      to_int(y.type.shape.elements()), to_int(picking.rows), 1, 1, 0, type_of(x), type_of(y)};
  if (picking.places.rank() == 0) {
    parameters.picks = to_int(picking.rows / elements_between(shape, 0, batch_axes));
    parameters.width = to_int(elements_between(shape, end, shape.rank()));
    parameters.lines_per_batch = to_int(elements_between(shape, batch_axes, picking.first_axis));
    parameters.line_stride = to_int(picked.elements() * parameters.width);
  }
  lowering.launch({"indexing", "gather"}, {y, x, offsets}, parameters, parameters.items);
}

/// Every part of a line reads all its offsets, so parts are added only to fill the device.
std::int64_t parts_for(std::int64_t lines, std::int64_t steps, const Traits& traits) {
  const std::int64_t wanted_items = traits.is_processor ? 1 : 4096;
  return std::clamp<std::int64_t>(wanted_items / lines, 1, steps);
}

void apply_updates(Lowering& lowering, const ops::Scatter& scatter, const Operand& y,
                   const Operand& updates) {
  const Shape indices = lowering.site().input(1).shape;
  const Operand offsets =
      locate(lowering,
             {scatter.result, scatter.first_axis, scatter.depth, scatter.count, scatter.places,
              scatter.negative_from_end, scatter.out_of_range},
             [=](const Fault& fault) {
               ops::refuse_scatter_index(scatter, indices, fault.position, fault.index);
             });
  const bool has_places = scatter.places.rank() > 0;
  const std::int64_t steps = has_places ? indices[scatter.first_axis] : scatter.count;
  const std::int64_t inner =
      has_places ? ops::strides_of(indices)[scatter.first_axis] : scatter.width;
  const std::int64_t lines = scatter.count * scatter.width / steps;
  const std::int64_t parts = parts_for(lines, steps, lowering.traits());
  const params::Scatter parameters{to_int(lines * parts), to_int(steps), to_int(inner),
                                   to_int(scatter.width), to_int(parts), to_int(scatter.combine),
                                   type_of(updates),      type_of(y)};
  lowering.launch({"indexing", "scatter"}, {y, updates, offsets}, parameters, parameters.items);
}

/// A quantized scatter works on real values.
template <class Scattering>
void lower_scatter(const Scattering& op, Lowering& lowering) {
  const Operand& y = lowering.output();
  const ops::Scatter scatter = ops::scatter_of(op, lowering.site().input(1).shape, y.type.shape);
  const bool is_quantized = static_cast<bool>(y.type.quantization);
  const Operand totals = is_quantized ? lowering.scratch({DType::f32, y.type.shape}) : y;
  if (scatter.onto_zeros) {
    move(lowering, totals, upload_number(lowering, totals.type, 0));
  } else if (is_quantized) {
    dequantize(lowering, totals, lowering.input(0));
  } else {
    move(lowering, totals, lowering.input(0));
  }
  if (scatter.count > 0) {
    const Operand given = lowering.input(2);
    const Operand updates = is_quantized ? lowering.scratch({DType::f32, given.type.shape}) : given;
    if (is_quantized) dequantize(lowering, updates, given);
    apply_updates(lowering, scatter, totals, updates);
  }
  if (is_quantized) quantize(lowering, y, totals);
}

bool can_combine(Combine combine, const Site& site, const Traits& traits) {
  return combine == Combine::update || site.output().dtype != DType::f64 || traits.has_doubles;
}

}  // namespace

template <>
bool supports(const Gather&, const Site&, const Traits&) {
  return true;
}

template <>
void lower(const Gather& op, Lowering& lowering) {
  const Shape& x = lowering.site().input(0).shape;
  const std::int64_t rows = lowering.site().input(1).shape.elements();
  gather(lowering, {x, ops::resolve_axis(op.axis, x.rank()), 1, rows, {}, op.negative_from_end},
         to_int(op.batch_axes));
}

template <>
bool supports(const GatherNd&, const Site&, const Traits&) {
  return true;
}

template <>
void lower(const GatherNd& op, Lowering& lowering) {
  const Shape& indices = lowering.site().input(1).shape;
  const int last = indices.rank() - 1;
  gather(lowering,
         {lowering.site().input(0).shape,
          to_int(op.batch_axes),
          to_int(indices[last]),
          elements_between(indices, 0, last),
          {},
          op.negative_from_end},
         to_int(op.batch_axes));
}

template <>
bool supports(const GatherElements&, const Site&, const Traits&) {
  return true;
}

template <>
void lower(const GatherElements& op, Lowering& lowering) {
  const Shape& x = lowering.site().input(0).shape;
  const Shape& indices = lowering.site().input(1).shape;
  gather(lowering,
         {x, ops::resolve_axis(op.axis, x.rank()), 1, indices.elements(), indices,
          op.negative_from_end},
         0);
}

template <>
bool supports(const ScatterNd& op, const Site& site, const Traits& traits) {
  return can_combine(op.combine, site, traits);
}

template <>
void lower(const ScatterNd& op, Lowering& lowering) {
  lower_scatter(op, lowering);
}

template <>
bool supports(const ScatterElements& op, const Site& site, const Traits& traits) {
  return can_combine(op.combine, site, traits);
}

template <>
void lower(const ScatterElements& op, Lowering& lowering) {
  lower_scatter(op, lowering);
}

}  // namespace junco::backends::opencl
