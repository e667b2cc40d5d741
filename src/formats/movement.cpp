#include "formats/movement.hpp"

#include "core/dtype.hpp"
#include "core/type.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/shapes.hpp"

namespace junco::formats {
namespace {

/// A subscript's: an item for each axis of the input and of the result, and an ellipsis.
constexpr int longest_bounds = 2 * Shape::max_rank + 1;

}  // namespace

Term list_of_length(const Term& operand, std::int64_t length, std::string_view role) {
  const TensorType type = operand.type();
  ops::check_numbers(role, type.encoding(), {ops::Numbers::integers});
  check(ops::may_match(type.shape.elements(), length), "{} must have {} entries, not shape {}",
        role, length, type.shape);
  return (type.shape == Shape{length} ? operand : operand.reshape({length})).cast(DType::i64);
}

Term bounds_list(const Term& operand) {
  const TensorType type = operand.type();
  const bool is_list =
      !type.shape.has_rank() || (type.shape.rank() == 1 && type.shape[0] <= longest_bounds);
  check(is_list && is_integer(type.dtype) && !type.quantization,
        "expected a list of at most {} integers, but found {}", longest_bounds, type);
  return operand.cast(DType::i64).saturating();
}

Term as_long_as(const Term& list, const Term& other) {
  return list.then(Slice{.begin = {0}}, {ir::no_value, other.shape()});
}

// Finds the place in `positions` at which each entry is wanted, and scatters the entries there.
Term entries_at(const Term& list, const Term& positions, const Term& fallback) {
  const Term counting = Term::list(list.emitter(), compose::axes_below(longest_bounds));
  const Term nowhere = list.min(list.like(-1));
  const Term wanted_at =
      nowhere.then(ScatterElements{.out_of_range = OutOfRange::skip, .negative_from_end = true},
                   {positions, as_long_as(counting, positions)});
  return fallback.then(ScatterElements{.out_of_range = OutOfRange::skip}, {wanted_at, list});
}

Term extent_along(const Term& x, const Term& axis) {
  const Term listed = list_of_length(axis, 1, "the axis");
  const std::optional<Ints> known = listed.known();
  if (known && x.type().shape.has_rank())
    return x.extent(ops::resolve_axis(known->front(), x.rank()));
  return x.shape().then(Gather{.negative_from_end = true}, {listed});
}

Results split(const Term& x, const Term& axis, const Term& sizes, std::int64_t parts) {
  const Term list = list_of_length(sizes, parts, "the sizes");
  const Term extent = extent_along(x, axis);
  const std::optional<Ints> known = list.known();
  const std::string demand = fmt::format("the sizes{} must add up to the axis of {} that is split",
                                         known ? ' ' + ops::list_text(*known) : "", x.type().shape);
  const Term fits = (list >= 0) & (list <= extent) & (list.reduce(ReduceKind::sum, {0}) == extent);
  Term begin = checked(Term::list(x.emitter(), {0}), fits, demand);
  Results results;
  for (std::int64_t i = 0; i < parts; ++i) {
    const Term end = begin + list.slice(0, i, i + 1);
    results.push_back(x.then(Slice{}, {begin, end, ir::no_value, axis}));
    begin = end;
  }
  return results;
}

Term reverse_sequence(const Term& x, const Term& lengths, std::int64_t batch_axis,
                      std::int64_t axis) {
  const std::vector<int> axes = ops::resolve_distinct_axes({batch_axis, axis}, x.rank());
  ops::check_numbers("the lengths", lengths.type().encoding(), {ops::Numbers::integers});
  const Term length = lengths.cast(DType::i64).reshape({-1, 1});
  const Term place = count_to(x.extent(axis));
  // A length that is negative or too great makes an index that is out of range.
  const Term sources = ((place < length) | (length < 0)).select(length - 1 - place, place);
  const Gather pick{.axis = axes[1] < axes[0] ? axes[1] + 1 : axes[1], .batch_axes = 1};
  return move_axis(move_axis(x, batch_axis, 0).then(pick, {sources}), 0, batch_axis);
}

Term one_hot(const Term& indices, const Term& depth, std::int64_t axis, const Term& on,
             const Term& off) {
  const Term column = indices.cast(DType::i64).unsqueeze({axis});
  const std::int64_t axes_after = axis < 0 ? -(axis + 1) : indices.rank() - axis;
  const Term count = checked(depth, depth >= 0, "the depth must be at least 0");
  return (column == count_along(count, axes_after)).select(on.reshape({}), off.reshape({}));
}

Term write_at(const Term& base, const std::vector<Term>& places, const Term& update,
              OutOfRange out_of_range) {
  const Term extents = update.extents(0, std::ssize(places));
  std::vector<Term> columns;
  columns.reserve(places.size());
  for (const Term& place : places)
    columns.push_back(place.then(Broadcast{}, {extents}).unsqueeze({-1}));
  return base.then(ScatterNd{.out_of_range = out_of_range}, {concat(columns, -1), update});
}

}  // namespace junco::formats
