#include "formats/movement.hpp"
#include "formats/ranks.hpp"
#include "formats/tflite/converters/movement.hpp"
#include "ops/support/shapes.hpp"

// Operators that regroup elements or spread them out.

namespace junco::formats::tflite {
namespace {

/// The operands of the operators that move blocks between the batch and the axes after it.
struct Blocks {
  Term sizes;
  /// A row (before, after) for each of those axes.
  Term margins;
};

Blocks blocks_of(const Operation& op) {
  const std::int64_t axes = axis_count(op, 1);
  check(axes < op.rank(0), "block_shape has {} entries, too many for {}", axes, op.type(0));
  return {list_of_length(op[1], axes, "block_shape"),
          list_of_length(op[2], 2 * axes, "the margins").reshape({axes, 2})};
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
  const int size = op.options<schema::DepthToSpaceOptions>().block_size();
  return {compose::depth_to_space(op[0], size, compose::BlockOrder::channels_last)};
}

Results space_to_depth(const Operation& op) {
  const int size = op.options<schema::SpaceToDepthOptions>().block_size();
  return {compose::space_to_depth(op[0], size, compose::BlockOrder::channels_last)};
}

Results space_to_batch(const Operation& op) {
  const auto [sizes, margins] = blocks_of(op);
  return {compose::space_to_batch(as_result(op, 0), sizes, margins)};
}

Results batch_to_space(const Operation& op) {
  const auto [sizes, margins] = blocks_of(op);
  return {compose::batch_to_space(op[0], sizes, margins)};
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
