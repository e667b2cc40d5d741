#include <algorithm>

#include "core/arithmetic.hpp"
#include "formats/common.hpp"
#include "formats/movement.hpp"
#include "formats/tflite/converters/stablehlo/stablehlo.hpp"
#include "ops/support/arguments.hpp"

namespace junco::formats::tflite::stablehlo {
namespace {

Term pad_axis(const Term& x, const Term& value, int axis, std::int64_t low, std::int64_t high) {
  if (low == 0 && high == 0) return x;
  Ints pads(std::size_t{2} * x.rank());
  pads[std::size_t{2} * axis] = low;
  pads[std::size_t{2} * axis + 1] = high;
  return x.then(Pad{pads}, {ir::no_value, value});
}

/// A box in a tensor. StableHLO moves one that sticks out until it fits.
struct Box {
  Term extents;
  Term sizes;
  /// How many of the first axes may not be taken whole.
  int cut_axes;
  /// For each axis, the box's first index in each of a batch of boxes. None means 0.
  std::vector<std::optional<Term>> starts;

  Box(const Term& x, const Term& box_sizes)
      : extents(x.extents(0)), sizes(box_sizes), cut_axes(x.rank()), starts(x.rank()) {
    const std::optional<Ints> known = sizes.known();
    const std::string demand = fmt::format(
        "a slice{} must fit in {}", known ? " of " + ops::list_text(*known) : "", x.type().shape);
    check(sizes.type().shape == Shape{x.rank()}, "{}", demand);
    const auto is_whole = [&](int axis) {
      const std::optional<Ints> extent = x.extent(axis).known();
      return extent && extent == sizes.slice(0, axis, axis + 1).known();
    };
    while (cut_axes > 0 && is_whole(cut_axes - 1)) --cut_axes;
    extents = checked(extents, (sizes >= 0) & (sizes <= extents), demand);
  }

  static Term entry(const Term& list, int axis) {
    return list.slice(0, axis, axis + 1).reshape({});
  }

  void start_at(int axis, const Term& index) {
    const Term wide = index.cast(DType::i64);
    starts[axis] = wide.with(BinaryKind::maximum, wide.like(0))
                       .with(BinaryKind::minimum, entry(extents - sizes, axis));
  }

  /// The tensor as a matrix, with a row for each index of the cut axes.
  Term rows_of(const Term& x, const Term& shape) const {
    return x.reshape_to(
        {product_of(shape.slice(0, 0, cut_axes)), product_of(shape.slice(0, cut_axes))});
  }

  /// For each box, the list of its rows.
  Term rows(const Emitter& emitter) const {
    Term corner = Term::scalar(emitter, DType::i64, 0);
    Term within = Term::list(emitter, {0});
    for (int axis = 0; axis < cut_axes; ++axis) {
      const Term extent = entry(extents, axis);
      corner = corner * extent;
      if (starts[axis]) corner = corner + *starts[axis];
      within = ((within * extent).unsqueeze({1}) + count_to(entry(sizes, axis))).reshape({-1});
    }
    return corner.unsqueeze({-1}) + within;
  }
};

/// Of a box whose starts are the operands from `first` on.
Box box_at(const Operation& op, const Term& sizes, int first) {
  Box box(op[0], sizes);
  check_count("operands", op.inputs.size(), first + op.rank(0), first + op.rank(0));
  for (int axis = 0; axis < op.rank(0); ++axis) box.start_at(axis, op[first + axis].reshape({}));
  return box;
}

}  // namespace

Term index_vectors(const Term& indices, std::int64_t axis) {
  if (axis == indices.rank()) return indices.unsqueeze({-1});
  const int vectors = ops::resolve_axis(axis, indices.rank());
  Ints order;
  for (int other = 0; other < indices.rank(); ++other) {
    if (other != vectors) order.push_back(other);
  }
  order.push_back(vectors);
  return indices.transpose(order);
}

Term padded(Term x, const Term& value, const Ints& low, const Ints& high, const Ints& interior) {
  for (int axis = 0; axis < x.rank(); ++axis) {
    const std::int64_t gap = interior[axis];
    if (gap != 0) {
      const Term spaced = pad_axis(x.unsqueeze({axis + 1}), value, axis + 1, 0, gap);
      const Term length = spaced.extent(axis) * spaced.extent(axis + 1);
      x = spaced.reshape_to({x.extents(0, axis), length, x.extents(axis + 1)}).slice(axis, 0, -gap);
    }
    x = pad_axis(x, value, axis, std::max<std::int64_t>(low[axis], 0),
                 std::max<std::int64_t>(high[axis], 0));
    if (low[axis] < 0) x = x.slice(axis, checked_multiply(low[axis], -1));
    if (high[axis] < 0) x = x.slice(axis, 0, high[axis]);
  }
  return x;
}

Results pad(const Operation& op) {
  const auto& options = op.options<schema::StablehloPadOptions>();
  const std::size_t rank = op.rank(0);
  return {padded(op[0], op[1],
                 one_for_each("edge_padding_low", options.edge_padding_low(), rank, 0),
                 one_for_each("edge_padding_high", options.edge_padding_high(), rank, 0),
                 one_for_each("interior_padding", options.interior_padding(), rank, 0))};
}

Results dynamic_slice(const Operation& op) {
  const auto& options = op.options<schema::StablehloDynamicSliceOptions>();
  const Box box = box_at(op, Term::list(op, ints_of(options.slice_sizes())), 1);
  return {box.rows_of(op[0], box.extents).then(Gather{}, {box.rows(op)}).reshape_to({box.sizes})};
}

Results dynamic_update_slice(const Operation& op) {
  const Box box = box_at(op, list_of_length(op[1].extents(0), op.rank(0), "the update's shape"), 2);
  const Term rows =
      box.rows_of(op[0], box.extents)
          .then(ScatterNd{}, {box.rows(op).unsqueeze({1}), box.rows_of(op[1], box.sizes)});
  return {rows.reshape_to({box.extents})};
}

Results gather(const Operation& op) {
  const auto& options = op.options<schema::StablehloGatherOptions>();
  const Term indices = index_vectors(op[1], options.index_vector_dim());
  const int batch_rank = indices.rank() - 1;
  const std::vector<int> axes =
      ops::resolve_distinct_axes(ints_of(options.start_index_map()), op.rank(0));
  const Term batch_shape =
      checked(indices.extents(0, -1), indices.extent(-1) == std::ssize(axes),
              fmt::format("each index must have {} entries, as start_index_map has", axes.size()));
  Box box(op[0], Term::list(op, ints_of(options.slice_sizes())));
  for (int i = 0; i < std::ssize(axes); ++i)
    box.start_at(axes[i], indices.slice(-1, i, i + 1).squeeze({-1}));
  const Term rows = box.rows(op).then(Broadcast{}, {concat({batch_shape, Term::list(op, {1})})});

  // The batch's axes come first, and then move among those of the box.
  Ints kept;
  const Ints collapsed = ints_of(options.collapsed_slice_dims());
  for (int axis = 0; axis < op.rank(0); ++axis) {
    if (std::ranges::count(collapsed, axis) == 0) kept.push_back(axis);
  }
  const Term shape = concat({batch_shape, box.sizes.then(Gather{}, {Term::list(op, kept)})});
  const Ints offset_axes = ints_of(options.offset_dims());
  Ints order;
  const std::int64_t rank = batch_rank + std::ssize(kept);
  order.reserve(rank);
  for (std::int64_t axis = 0, batch = 0, offset = batch_rank; axis < rank; ++axis) {
    order.push_back(std::ranges::count(offset_axes, axis) > 0 ? offset++ : batch++);
  }
  return {
      box.rows_of(op[0], box.extents).then(Gather{}, {rows}).reshape_to({shape}).transpose(order)};
}

}  // namespace junco::formats::tflite::stablehlo
