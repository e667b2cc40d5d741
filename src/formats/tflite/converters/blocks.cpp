#include "formats/movement.hpp"
#include "formats/ranks.hpp"
#include "formats/tflite/converters/movement.hpp"
#include "ops/shapes.hpp"

// Operators that regroup elements or spread them out.

namespace junco::formats::tflite {
namespace {

Term block_size(const Operation& op, std::int64_t size) {
  check(ops::assume_rank(op.type(0).shape, 4).rank() == 4, "expected 4 axes, but found {}",
        op.type(0));
  check(size > 0, "block_size must be positive, not {}", size);
  return Term::list(op, {size});
}

/// The operands of the operators that move blocks between the batch and the axes after it.
struct Blocks {
  int axes;
  Term sizes;
  /// A row (before, after) for each of those axes.
  Term margins;
};

Blocks blocks_of(const Operation& op) {
  const std::int64_t axes = axis_count(op, 1);
  check(axes < op.rank(0), "block_shape has {} entries, too many for {}", axes, op.type(0));
  const Term sizes = list_of_length(op[1], axes, "block_shape");
  return {static_cast<int>(axes), checked(sizes, sizes > 0, "block_shape must be positive"),
          list_of_length(op[2], 2 * axes, "the margins").reshape({axes, 2})};
}

/// The order that takes [N, S0, B0, S1, B1, ..., rest] to [B0, B1, ..., N, S0, S1, ..., rest].
Ints blocks_first(int axes, int rank) {
  Ints order;
  for (int axis = 2; axis <= 2 * axes; axis += 2) order.push_back(axis);
  order.push_back(0);
  for (int axis = 1; axis <= 2 * axes; axis += 2) order.push_back(axis);
  for (int axis = 2 * axes + 1; axis < rank; ++axis) order.push_back(axis);
  return order;
}

Ints inverse_of(const Ints& order) {
  Ints inverse(order.size());
  for (std::int64_t axis = 0; axis < std::ssize(order); ++axis) inverse[order[axis]] = axis;
  return inverse;
}

/// Pads x after one axis.
Term pad_after(const Term& x, int axis, const Term& count, ir::ValueId value) {
  const auto zeros = [&](int length) { return Term::list(x.emitter(), Ints(length)); };
  return x.then(Pad{},
                {concat({zeros(2 * axis + 1), count, zeros(2 * (x.rank() - axis - 1))}), value});
}

Term is_on_diagonal(const Term& rows, const Term& columns) {
  return count_along(rows, 1) == count_to(columns);
}

}  // namespace

Results depth_to_space(const Operation& op) {
  const Term size = block_size(op, op.options<schema::DepthToSpaceOptions>().block_size());
  const Term x = op[0];
  const Term channels = x.extent(3) / (size * size);
  return {x.reshape_to({x.extents(0, 3), size, size, channels})
              .transpose({0, 1, 3, 2, 4, 5})
              .reshape_to({x.extent(0), x.extent(1) * size, x.extent(2) * size, channels})};
}

Results space_to_depth(const Operation& op) {
  const Term size = block_size(op, op.options<schema::SpaceToDepthOptions>().block_size());
  const Term x = op[0];
  const Term height = x.extent(1) / size;
  const Term width = x.extent(2) / size;
  return {x.reshape_to({x.extent(0), height, size, width, size, x.extent(3)})
              .transpose({0, 1, 3, 2, 4, 5})
              .reshape_to({x.extent(0), height, width, x.extent(3) * size * size})};
}

Results space_to_batch(const Operation& op) {
  const auto [axes, sizes, margins] = blocks_of(op);
  const Term x = as_result(op, 0);
  const Term padded = x.then(Pad{}, {margins.then(Pad{{1, x.rank() - axes - 1, 0, 0}})});
  const Term counts = padded.extents(1, axes + 1) / sizes;
  const Term pairs = concat({counts.unsqueeze({1}), sizes.unsqueeze({1})}, 1).reshape({-1});
  const Term rest = x.extents(axes + 1);
  return {padded.reshape_to({x.extent(0), pairs, rest})
              .transpose(blocks_first(axes, x.rank() + axes))
              .reshape_to({x.extent(0) * product_of(sizes), counts, rest})};
}

Results batch_to_space(const Operation& op) {
  const auto [axes, sizes, margins] = blocks_of(op);
  const Term x = op[0];
  const Term batch = x.extent(0) / product_of(sizes);
  const Term extents = x.extents(1, axes + 1) * sizes;
  const Term whole = x.reshape_to({sizes, batch, x.extents(1)})
                         .transpose(inverse_of(blocks_first(axes, x.rank() + axes)))
                         .reshape_to({batch, extents, x.extents(axes + 1)});
  const Term begin = margins.slice(1, 0, 1).squeeze({1});
  const Term end = extents - margins.slice(1, 1).squeeze({1});
  const Term fits = (begin >= 0) & (begin <= end) & (end <= extents);
  return {whole.then(Slice{}, {checked(begin, fits, "the crops must fit the result"), end,
                               ir::no_value, count_to(Term::list(op, {axes})) + 1})};
}

Results dilate(const Operation& op) {
  Term x = as_result(op, 0);
  const Term dilations = list_of_length(op[1], x.rank(), "the dilations");
  for (int axis = 0; axis < x.rank(); ++axis) {
    const Term step = dilations.slice(0, axis, axis + 1);
    if (step.known() == Ints{1}) continue;
    const Term length = x.extent(axis) * step;
    x = pad_after(x.unsqueeze({axis + 1}), axis + 1, step - 1, as_result(op, 2))
            .reshape_to({x.extents(0, axis), length, x.extents(axis + 1)})
            .slice_between(axis, Term::list(op, {0}), length - step + 1);
  }
  return {x};
}

Results matrix_diag(const Operation& op) {
  const Term x = as_stored(op, 0);
  check(x.type().shape.rank() != 0, "a diagonal must have at least one axis");
  return {is_on_diagonal(x.extent(-1), x.extent(-1)).select(x.unsqueeze({-1}), x.like(0))};
}

Results matrix_set_diag(const Operation& op) {
  const Term x = as_stored(op, 0);
  check(x.rank() >= 2, "expected matrices, but found {}", x.type());
  const Term rows = x.extent(-2);
  const Term columns = x.extent(-1);
  const Term length = rows.with(BinaryKind::minimum, columns);
  const Term row = as_stored(op, 1).reshape_to({x.extents(0, -2), Term::list(op, {1}), length});
  const Term padded = pad_after(row, x.rank() - 1, columns - length, ir::no_value);
  return {is_on_diagonal(rows, columns).select(padded, x)};
}

}  // namespace junco::formats::tflite
