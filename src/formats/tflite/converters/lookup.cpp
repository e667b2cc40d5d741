#include <algorithm>
#include <bit>

#include "core/arithmetic.hpp"
#include "core/dtype.hpp"
#include "formats/movement.hpp"
#include "formats/tflite/converters/movement.hpp"
#include "ops/support/shapes.hpp"

// Operators that read rows of a table.

namespace junco::formats::tflite {
namespace {

/// The table's scales or zero points for the rows `ids`, in a shape that broadcasts to those rows.
Term parameters_of_rows(const TensorType& table, List<float> parameters, const Term& ids) {
  const Emitter& emitter = emitter_of(ids);
  const std::optional<int> axis = table.quantization.axis();
  if (!axis) return Term::scalar(emitter, DType::f32, parameters[0]);
  check<Unsupported>(table.shape.is_static(), "a table with several scales needs a known shape");
  const std::int64_t block = table.quantization.block_size();
  Shape shape = block > 0 ? table.shape : Shape(Ints(table.shape.rank(), 1));
  shape[*axis] = ceil_div(table.shape[*axis], std::max<std::int64_t>(block, 1));
  const Term all(emitter, Tensor::of<float>(shape, parameters));
  if (block == 0) return axis == 0 ? all.then(Gather{}, {ids}) : all;
  if (axis == 0) return all.then(Gather{}, {ids / block});
  const Term blocks = count_to(Term::list(emitter, {table.shape[*axis]})) / block;
  return all.then(Gather{}, {ids}).then(Gather{*axis}, {blocks});
}

/// Dequantizes only the rows that are read.
Term real_rows(const Operation& op, const Term& ids) {
  const TensorType table = op.type(1);
  const auto zero_points = table.quantization.zero_points();
  const bool is_symmetric = std::ranges::count(zero_points, 0) == std::ssize(zero_points);
  Term rows = as_stored(op, 1).then(Gather{}, {ids});
  // Early converters declared symmetric int8 weights as uint8.
  if (is_symmetric && table.dtype == DType::u8) rows = rows.then(Reinterpret{{DType::i8}});
  rows = rows.cast(DType::f32);
  if (!is_symmetric) {
    const std::vector<float> zeros(zero_points.begin(), zero_points.end());
    rows = rows - parameters_of_rows(table, zeros, ids);
  }
  return rows * parameters_of_rows(table, table.quantization.scales(), ids);
}

/// A list, with as many further axes of extent 1 as make it broadcast along the rows of `table`.
Term along_rows(const Term& list, const Term& table) {
  check(table.rank() > 0, "the table must have at least one axis");
  Ints shape(table.rank(), 1);
  shape[0] = -1;
  return list.reshape(shape);
}

}  // namespace

Results embedding_lookup(const Operation& op) {
  const Term ids = op[0].reshape({-1});
  const DType dtype = op.outputs[0].dtype;
  if (!is_float(dtype)) return {as_stored(op, 1).then(Gather{}, {ids})};
  const Term rows = op.type(1).quantization ? real_rows(op, ids) : op[1].then(Gather{}, {ids});
  check(is_float(rows.dtype()), "a table of {} needs scales to give {}", rows.dtype(), dtype);
  return {rows.cast(dtype)};
}

Results embedding_lookup_sparse(const Operation& op) {
  enum Operand : std::size_t { ids, indices, dense_shape, weights, table };
  enum Combiner : std::int8_t { sum, mean, root_of_squares };
  const int combiner = op.options_or_defaults<schema::EmbeddingLookupSparseOptions>().combiner();
  check<Unsupported>(combiner >= sum && combiner <= root_of_squares, "combiner {} is not supported",
                     combiner);
  const Term weight = along_rows(op[weights], op[table]);
  // The last index only tells apart the rows that are combined.
  const Term places = op[indices].slice(1, 0, -1);
  const Term outer = op[dense_shape].cast(DType::i64).slice(0, 0, -1);
  const auto total_of = [&](const Term& rows) {
    const ScatterNd add{.combine = Combine::add, .onto_zeros = true};
    return concat({outer, rows.extents(1)}).then(add, {places, rows});
  };
  const Term totals = total_of(op[table].then(Gather{}, {op[ids]}) * weight);
  if (combiner == sum) return {totals};
  const Term divisors =
      combiner == mean ? total_of(weight) : total_of(weight * weight).then(UnaryKind::sqrt);
  const Term counts = total_of(weight.like(1).then(Broadcast{}, {weight.shape()}));
  return {(counts > 0).select(totals / divisors, totals)};
}

/// A binary search for all the queries at once. One that misses gives stored zeros.
Results hashtable_lookup(const Operation& op) {
  const Term queries = op[0];
  const Term keys = op[1];
  const Term table = as_stored(op, 2);
  const std::int64_t count = keys.type().shape.elements();
  const Term last = keys.extent(0) - 1;
  Term place = last.like(0).then(Broadcast{}, {queries.shape()});
  const std::uint64_t longest = ops::is_known(count) ? count : INT32_MAX;
  for (std::uint64_t step = std::bit_floor(longest); step > 0; step /= 2) {
    const Term next = (place + step).with(BinaryKind::minimum, last);
    place = (keys.then(Gather{}, {next}) <= queries).select(next, place);
  }
  const Term hits = keys.then(Gather{}, {place}) == queries;
  return {along_rows(hits, table).select(table.then(Gather{}, {place}), table.like(0)),
          hits.cast(DType::u8)};
}

}  // namespace junco::formats::tflite
