#include "formats/movement.hpp"

#include <algorithm>
#include <numeric>

#include "core/type.hpp"
#include "ops/arguments.hpp"
#include "ops/checks.hpp"
#include "ops/shapes.hpp"

namespace junco::formats {
namespace {

Term ones(const Emitter& emitter, std::int64_t count) {
  return Term::list(emitter, Ints(count, 1));
}

Term tile_along(const Term& x, int axis, const Term& times) {
  const Term after = ones(x.emitter(), x.rank() - axis - 1);
  const Term extent = x.extent(axis);
  if (extent.known() == Ints{1}) return x.then(Broadcast{}, {concat({times, after})});
  if (x.rank() == Shape::max_rank) {
    const Term length = checked(extent * times, times >= 0, "repeats must be at least 0");
    return x.then(Gather{axis}, {count_to(length) % extent});
  }
  const Term copies = x.unsqueeze({axis}).then(Broadcast{}, {concat({times, extent, after})});
  return copies.reshape_to({x.extents(0, axis), extent * times, x.extents(axis + 1)});
}

}  // namespace

Term checked(const Term& value, const Term& condition, std::string_view demand) {
  if (const Tensor* known = condition.constant()) {
    check(std::ranges::count(known->values<bool>(), false) == 0, "{}", demand);
    return value;
  }
  // Each failure is an index out of range, and the node's name explains it.
  const Emitter guard{value.emitter().graph,
                      fmt::format("{}, where {}", value.emitter().name, demand)};
  const Term failures = (1 - condition.cast(DType::i64)).reshape({-1});
  const Term zeros(value.emitter(), guard.add(Gather{}, {Term::list(guard, {0}), failures}));
  return value + zeros.reduce(ReduceKind::sum, {0});
}

Term list_of_length(const Term& operand, std::int64_t length, std::string_view role) {
  const TensorType type = operand.type();
  ops::check_numbers(role, type.encoding(), {ops::Numbers::integers});
  check(ops::may_match(type.shape.elements(), length), "{} must have {} entries, not shape {}",
        role, length, type.shape);
  return (type.shape == Shape{length} ? operand : operand.reshape({length})).cast(DType::i64);
}

Term product_of(const Term& list) {
  if (list.type().shape == Shape{1}) return list;
  return list.reduce(ReduceKind::product, {0}, true);
}

Term move_axis(const Term& x, std::int64_t from, std::int64_t to) {
  const int source = ops::resolve_axis(from, x.rank());
  const int target = ops::resolve_axis(to, x.rank());
  if (source == target) return x;
  Ints order(x.rank());
  std::iota(order.begin(), order.end(), 0);
  order.erase(order.begin() + source);
  order.insert(order.begin() + target, source);
  return x.transpose(order);
}

Term count_along(const Term& count, std::int64_t axes_after) {
  check_rank(std::min<std::int64_t>(axes_after, INT32_MAX) + 1);
  Ints axes(axes_after);
  std::iota(axes.begin(), axes.end(), 1);
  return axes.empty() ? count_to(count) : count_to(count).unsqueeze(axes);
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

Term tile(const Term& x, const Term& repeats) {
  const Term list = list_of_length(repeats, x.rank(), "repeats");
  Term tiled = x;
  for (int axis = x.rank() - 1; axis >= 0; --axis) {
    const Term times = list.slice(0, axis, axis + 1);
    if (times.known() != Ints{1}) tiled = tile_along(tiled, axis, times);
  }
  return tiled;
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

Term write_at(const Term& base, const std::vector<Term>& places, const Term& update) {
  const Term extents = update.extents(0, std::ssize(places));
  std::vector<Term> columns;
  columns.reserve(places.size());
  for (const Term& place : places)
    columns.push_back(place.then(Broadcast{}, {extents}).unsqueeze({-1}));
  return base.then(ScatterNd{}, {concat(columns, -1), update});
}

}  // namespace junco::formats
