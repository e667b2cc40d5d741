#include <limits>

#include "formats/movement.hpp"
#include "formats/tflite/converters/movement.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/shapes.hpp"

namespace junco::formats::tflite {
namespace {

/// As int32 or int64.
Term indices_of(const Operation& op, std::size_t index) {
  const Term indices = as_stored(op, index);
  ops::check_numbers("indices", indices.type().encoding(), {ops::Numbers::integers});
  return indices.dtype() == DType::i32 ? indices : indices.cast(DType::i64);
}

Term table_of(const Operation& op) {
  return op.type(0).quantization.axis() ? as_stored(op, 0) : op[0];
}

Results gather(const Operation& op) {
  const auto* options = op.find_options<schema::GatherOptions>();
  Gather node;
  if (options) node = {options->axis(), options->batch_dims()};
  if (node.batch_axes < 0) node.batch_axes += op.rank(1);
  return {table_of(op).then(node, {indices_of(op, 1)})};
}

Results gather_nd(const Operation& op) {
  return {table_of(op).then(GatherNd{}, {indices_of(op, 1)})};
}

Results one_hot(const Operation& op) {
  return {formats::one_hot(indices_of(op, 0), list_of_length(op[1], 1, "the depth"),
                           op.options_or_defaults<schema::OneHotOptions>().axis(), as_stored(op, 2),
                           as_stored(op, 3))};
}

/// The start moves as little as it must for the update to fit.
Results dynamic_update_slice(const Operation& op) {
  const Term base = as_result(op, 0);
  const Term update = as_result(op, 1);
  const Shape whole = base.type().shape;
  const Shape part = update.type().shape;
  check(base.rank() == update.rank(), "{} and its update {} must have one rank", whole, part);
  int axes = whole.rank();
  while (axes > 0 && ops::is_known(part[axes - 1]) && part[axes - 1] == whole[axes - 1]) --axes;
  if (axes == 0) return {update};

  const Term start = list_of_length(op[2], whole.rank(), "the start")
                         .with(BinaryKind::minimum, base.shape() - update.shape())
                         .with(BinaryKind::maximum, Term::list(op, {0}));
  std::vector<Term> places;
  places.reserve(axes);
  for (int axis = 0; axis < axes; ++axis) {
    places.push_back(count_along(update.extent(axis), axes - axis - 1) +
                     start.slice(0, axis, axis + 1));
  }
  // A scatter that cannot refuse needs no copy of a cache that it updates in place.
  const bool fits =
      whole.is_static() && part.is_static() && std::ranges::equal(part, whole, std::less_equal());
  return {write_at(base, places, update, fits ? OutOfRange::skip : OutOfRange::refuse)};
}

Results sparse_to_dense(const Operation& op) {
  const Term given = indices_of(op, 0);
  const Term indices = given.rank() < 2 ? given.reshape({-1, 1}) : given;
  const Term values = as_stored(op, 2).then(Broadcast{}, {indices.extent(0)});
  const Term base = as_stored(op, 3).reshape({}).then(Broadcast{}, {op[1]});
  return {base.then(ScatterNd{}, {indices, values})};
}

/// Combines the slices of the first operand into `count` segments, which start as `first`.
Term combine_segments(const Operation& op, const ScatterNd& how, double first, const Term& ids,
                      const Term& count) {
  const Term x = op[0];
  check<Unsupported>(!x.type().quantization, "quantized segments are not supported");
  const Term base = x.like(first).then(Broadcast{}, {concat({count, x.extents(ids.rank())})});
  return base.then(how, {ids.unsqueeze({-1}), x});
}

Results segment_sum(const Operation& op) {
  const Term ids = indices_of(op, 1).cast(DType::i64);
  const Term count = concat({Term::list(op, {0}), ids + 1}).reduce(ReduceKind::max, {0}, true);
  return {combine_segments(op, {Combine::add}, 0, ids, count)};
}

/// What a segment with no slices holds.
double empty_segment(Combine combine, DType dtype) {
  if (combine == Combine::add || combine == Combine::multiply)
    return combine == Combine::add ? 0 : 1;
  constexpr double most_float16 = 65504;
  const double most = dtype == DType::f32   ? std::numeric_limits<float>::max()
                      : dtype == DType::f16 ? most_float16
                                            : std::numeric_limits<double>::max();
  return combine == Combine::min ? most : -most;
}

/// A slice with a negative id is left out.
template <Combine combine>
Results unsorted_segments(const Operation& op) {
  const Term ids = indices_of(op, 1).cast(DType::i64);
  const Term count = list_of_length(op[2], 1, "the number of segments");
  return {combine_segments(
      op, {.combine = combine, .out_of_range = OutOfRange::skip},
      empty_segment(combine, op.type(0).dtype),
      checked(ids, ids < count, "each id must be below the number of segments"), count)};
}

using enum schema::Builtin;

constexpr Converter gather_table[] = {
    {GATHER, gather, 2},
    {GATHER_ND, gather_nd, 2},
    {EMBEDDING_LOOKUP, embedding_lookup, 2},
    {EMBEDDING_LOOKUP_SPARSE, embedding_lookup_sparse, 5},
    {HASHTABLE_LOOKUP, hashtable_lookup, 3, 3, 2},
    {ONE_HOT, one_hot, 4},
    {DYNAMIC_UPDATE_SLICE, dynamic_update_slice, 3},
    {SPARSE_TO_DENSE, sparse_to_dense, 4},
    {SEGMENT_SUM, segment_sum, 2},
    {UNSORTED_SEGMENT_SUM, unsorted_segments<Combine::add>, 3},
    {UNSORTED_SEGMENT_PROD, unsorted_segments<Combine::multiply>, 3},
    {UNSORTED_SEGMENT_MAX, unsorted_segments<Combine::max>, 3},
    {UNSORTED_SEGMENT_MIN, unsorted_segments<Combine::min>, 3},
};

}  // namespace

std::span<const Converter> gather_converters() { return gather_table; }

}  // namespace junco::formats::tflite
