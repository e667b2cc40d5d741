#include <algorithm>

#include "core/arithmetic.hpp"
#include "formats/common.hpp"
#include "formats/tflite/stablehlo.hpp"
#include "ops/arguments.hpp"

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
  Ints extents;
  Ints sizes;
  /// For each axis, the box's first index in each of a batch of boxes. None means 0.
  std::vector<std::optional<Term>> starts;

  Box(const Term& x, Ints box_sizes)
      : extents(extents_of(x.type().shape)), sizes(std::move(box_sizes)), starts(sizes.size()) {
    check(std::ranges::equal(sizes, extents,
                             [](auto size, auto extent) { return size >= 0 && size <= extent; }),
          "a slice of {} does not fit in {}", ops::list_text(sizes), x.type().shape);
  }

  void start_at(int axis, const Term& index) {
    const Term wide = index.cast(DType::i64);
    starts[axis] =
        wide.with(BinaryKind::maximum, wide.like(0))
            .with(BinaryKind::minimum, wide.like(static_cast<double>(extents[axis] - sizes[axis])));
  }

  /// How many of the first axes are not taken whole.
  int cut_axes() const {
    auto count = static_cast<int>(sizes.size());
    while (count > 0 && sizes[count - 1] == extents[count - 1]) --count;
    return count;
  }

  /// The tensor as a matrix, with a row for each index of the cut axes.
  Term rows_of(const Term& x, const Ints& shape) const {
    const auto middle = shape.begin() + cut_axes();
    return x.reshape({Shape(std::span(shape.begin(), middle)).elements(),
                      Shape(std::span(middle, shape.end())).elements()});
  }

  /// For each box, the list of its rows.
  Term rows(const Emitter& emitter) const {
    Term corner = Term::scalar(emitter, DType::i64, 0);
    Term within = Term::list(emitter, {0});
    for (int axis = 0; axis < cut_axes(); ++axis) {
      corner = corner * extents[axis];
      if (starts[axis]) corner = corner + *starts[axis];
      const Term steps = count_to(Term::list(emitter, {sizes[axis]}));
      within = ((within * extents[axis]).unsqueeze({1}) + steps).reshape({-1});
    }
    return corner.unsqueeze({-1}) + within;
  }
};

/// Of a box whose starts are the operands from `first` on.
Box box_at(const Operation& op, Ints sizes, int first) {
  Box box(op[0], std::move(sizes));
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
  const Box box = box_at(op, ints_of(options.slice_sizes()), 1);
  return {box.rows_of(op[0], box.extents).then(Gather{}, {box.rows(op)}).reshape(box.sizes)};
}

Results dynamic_update_slice(const Operation& op) {
  const Box box = box_at(op, extents_of(op.type(1).shape), 2);
  const Term rows =
      box.rows_of(op[0], box.extents)
          .then(ScatterNd{}, {box.rows(op).unsqueeze({1}), box.rows_of(op[1], box.sizes)});
  return {rows.reshape(box.extents)};
}

Results gather(const Operation& op) {
  const auto& options = op.options<schema::StablehloGatherOptions>();
  const Term indices = index_vectors(op[1], options.index_vector_dim());
  Ints shape = extents_of(indices.type().shape);
  const std::vector<int> axes =
      ops::resolve_distinct_axes(ints_of(options.start_index_map()), op.rank(0));
  check(shape.back() == std::ssize(axes), "each index has {} entries, but start_index_map has {}",
        shape.back(), axes.size());
  Box box(op[0], ints_of(options.slice_sizes()));
  for (int i = 0; i < std::ssize(axes); ++i)
    box.start_at(axes[i], indices.slice(-1, i, i + 1).squeeze({-1}));
  shape.back() = 1;
  const Term rows = box.rows(op).then(Broadcast{shape});

  // The batch's axes come first, and then move among those of the box.
  shape.pop_back();
  const auto batch_rank = std::ssize(shape);
  const Ints collapsed = ints_of(options.collapsed_slice_dims());
  for (int axis = 0; axis < op.rank(0); ++axis) {
    if (std::ranges::count(collapsed, axis) == 0) shape.push_back(box.sizes[axis]);
  }
  const Ints offset_axes = ints_of(options.offset_dims());
  Ints order;
  order.reserve(shape.size());
  for (std::int64_t axis = 0, batch = 0, offset = batch_rank; axis < std::ssize(shape); ++axis) {
    order.push_back(std::ranges::count(offset_axes, axis) > 0 ? offset++ : batch++);
  }
  return {box.rows_of(op[0], box.extents).then(Gather{}, {rows}).reshape(shape).transpose(order)};
}

}  // namespace junco::formats::tflite::stablehlo
