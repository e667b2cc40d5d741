#include "ops/gather.hpp"

#include <cstring>

#include "ops/rules.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/moved.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops {

void refuse_gather_index(std::int64_t index, std::int64_t position, std::int64_t extent) {
  fail("index {}, at position {} of the indices, is out of range for extent {}", index, position,
       extent);
}

namespace rules {
namespace {

void check_gather(Operands in) {
  check_operands(in, {"input", "indices"});
  const Encoding indices = in[1].type->encoding();
  check(indices == Encoding{DType::i32} || indices == Encoding{DType::i64},
        "indices must be int32 or int64, not {}", indices);
}

/// The extents of the first `count` axes, which the two shapes share.
Shape batch_of(const Shape& x, const Shape& indices, std::int64_t count) {
  check(count >= 0 && count <= x.rank() && count <= indices.rank(),
        "input {} and indices {} cannot share {} batch axes", x, indices, count);
  Shape batch;
  for (int axis = 0; axis < count; ++axis) {
    check(may_match(x[axis], indices[axis]), "input {} and indices {} differ in batch axis {}", x,
          indices, axis);
    batch.push_back(merge(x[axis], indices[axis]));
  }
  return batch;
}

void append(Shape& shape, const Shape& from, int first, int end) {
  for (int axis = first; axis < end; ++axis) shape.push_back(from[axis]);
}

/// The result's type, where the axes `[first, end)` of x have given way to those of the indices.
TensorType gathered_type(const TensorType& x, const Shape& shape, int first, int end) {
  const std::optional<int> axis = x.quantization.axis();
  if (!axis || (*axis >= first && *axis < end)) return moved_type(x, shape);
  return moved_type(x, shape, *axis < first ? *axis : *axis + shape.rank() - x.shape.rank());
}

std::int64_t elements_between(const Shape& shape, int first, int end) {
  return extents_between(shape, first, end).elements();
}

/// Each index as a place along its axis, which is the next of `extents`, in turn.
Ints places_of(const Tensor& indices, const Shape& extents, bool negative_from_end) {
  Ints places = load<std::int64_t>(indices);
  for (std::int64_t i = 0; i < std::ssize(places); ++i) {
    const std::int64_t extent = extents[static_cast<int>(i % extents.rank())];
    const std::int64_t place = places[i] < 0 && negative_from_end ? places[i] + extent : places[i];
    if (place < 0 || place >= extent) refuse_gather_index(places[i], i, extent);
    places[i] = place;
  }
  return places;
}

/// Fills y with runs of `length` elements. `source(i)` is the number of the run of x for run `i`.
template <class Source>
void copy_runs(const Tensor& x, const Tensor& y, std::int64_t length, const Source& source) {
  const std::size_t bytes = length * size_of(x.dtype());
  for (std::int64_t i = 0; i < y.elements() / length; ++i) {
    std::memcpy(static_cast<std::byte*>(y.mutable_data()) + i * bytes,
                static_cast<const std::byte*>(x.data()) + source(i) * bytes, bytes);
  }
}

}  // namespace

template <>
Types infer(const Gather& op, Operands in) {
  check_gather(in);
  const TensorType& x = *in[0].type;
  const Shape& indices = in[1].type->shape;
  if (!x.shape.has_rank() || !indices.has_rank()) return {moved_type(x, Shape::unranked())};
  const int axis = resolve_axis(op.axis, x.shape.rank());
  Shape shape = batch_of(x.shape, indices, op.batch_axes);
  const int batch_axes = shape.rank();
  check(batch_axes <= axis, "axis {} is one of the {} batch axes", axis, batch_axes);
  append(shape, x.shape, batch_axes, axis);
  append(shape, indices, batch_axes, indices.rank());
  append(shape, x.shape, axis + 1, x.shape.rank());
  return {gathered_type(x, shape, axis, axis + 1)};
}

template <>
void reference(const Gather& op, Tensors in, Tensors out) {
  const Shape& x = in[0].shape();
  const int axis = resolve_axis(op.axis, x.rank());
  const auto batch_axes = static_cast<int>(op.batch_axes);
  const Ints places = places_of(in[1], {x[axis]}, op.negative_from_end);
  const std::int64_t picks = elements_between(in[1].shape(), batch_axes, in[1].shape().rank());
  const std::int64_t lines_per_batch = elements_between(x, batch_axes, axis);
  copy_runs(in[0], out[0], elements_between(x, axis + 1, x.rank()), [&](std::int64_t i) {
    const std::int64_t line = i / picks;
    return line * x[axis] + places[line / lines_per_batch * picks + i % picks];
  });
}

template <>
Types infer(const GatherNd& op, Operands in) {
  check_gather(in);
  const TensorType& x = *in[0].type;
  const Shape& indices = in[1].type->shape;
  check(indices.rank() != 0, "indices must have at least one axis");
  if (!x.shape.has_rank() || !indices.has_rank() || !is_known(indices[indices.rank() - 1])) {
    return {moved_type(x, Shape::unranked())};
  }
  const int last = indices.rank() - 1;
  Shape shape = batch_of(x.shape, indices, op.batch_axes);
  const int batch_axes = shape.rank();
  check(batch_axes <= last && indices[last] <= x.shape.rank() - batch_axes,
        "indices {} with {} batch axes do not fit input {}", indices, batch_axes, x.shape);
  const int end = batch_axes + static_cast<int>(indices[last]);
  append(shape, indices, batch_axes, last);
  append(shape, x.shape, end, x.shape.rank());
  return {gathered_type(x, shape, batch_axes, end)};
}

template <>
void reference(const GatherNd& op, Tensors in, Tensors out) {
  const Shape& x = in[0].shape();
  const Shape& indices = in[1].shape();
  const auto batch_axes = static_cast<int>(op.batch_axes);
  const auto depth = static_cast<int>(indices[indices.rank() - 1]);
  const Shape picked = extents_between(x, batch_axes, batch_axes + depth);
  const Ints places = places_of(in[1], picked, op.negative_from_end);
  const std::int64_t picks = elements_between(indices, batch_axes, indices.rank() - 1);
  copy_runs(in[0], out[0], elements_between(x, batch_axes + depth, x.rank()), [&](std::int64_t i) {
    std::int64_t run = i / picks;
    for (int k = 0; k < depth; ++k) run = run * picked[k] + places[i * depth + k];
    return run;
  });
}

template <>
Types infer(const GatherElements& op, Operands in) {
  check_gather(in);
  const TensorType& x = *in[0].type;
  check_one_scale("input", x.encoding());
  const Shape indices = assume_rank(in[1].type->shape, x.shape.rank());
  if (!indices.has_rank()) return {moved_type(x, indices)};
  const Shape from = assume_rank(x.shape, indices.rank());
  check(from.rank() == indices.rank(), "input {} and indices {} must have one rank", from, indices);
  const int picked = resolve_axis(op.axis, from.rank());
  for (int axis = 0; axis < from.rank(); ++axis) {
    check(axis == picked || !is_known(from[axis]) || indices[axis] <= from[axis],
          "indices {} are longer than input {} along axis {}", indices, from, axis);
  }
  return {moved_type(x, indices)};
}

template <>
void reference(const GatherElements& op, Tensors in, Tensors out) {
  const Shape& x = in[0].shape();
  const int axis = resolve_axis(op.axis, x.rank());
  const Ints places = places_of(in[1], {x[axis]}, op.negative_from_end);
  const Strides strides = strides_of(x);
  copy_runs(in[0], out[0], 1, [&](std::int64_t i) {
    Index index = index_at(in[1].shape(), i);
    index[axis] = places[i];
    return offset_of(index, strides);
  });
}

}  // namespace rules
}  // namespace junco::ops
