#include "formats/onnx/converters/control/open_sequences.hpp"

#include "formats/ranks.hpp"
#include "ops/support/arguments.hpp"

namespace junco::formats::onnx {
namespace {

/// Each row of the table is a shape, with a -1 before it for each axis that it lacks.
constexpr int row_length = Shape::max_rank;

Item open_sequence(const Results& elements_and_shapes, std::optional<int> rank) {
  Item item = Item::sequence(elements_and_shapes);
  item.kind = Item::Kind::open_sequence;
  item.rank = rank;
  return item;
}

Item empty_sequence(const Emitter& op, DType dtype) {
  return open_sequence(
      {Term(op, Tensor({dtype, {0}})), Term(op, Tensor({DType::i64, {0, row_length}}))}, {});
}

Term elements_of(const Emitter& op, const Item& sequence) { return {op, sequence.values[0]}; }
Term shapes_of(const Emitter& op, const Item& sequence) { return {op, sequence.values[1]}; }

int rank_of(const Item& sequence) { return sequence.rank.value_or(unknown_rank); }

Term row_of(const Term& x) {
  return concat({Term::list(x.emitter(), Ints(row_length, -1)), x.extents(0)})
      .slice(0, -row_length)
      .reshape({1, row_length});
}

Term entry(const Term& list, const Term& index) {
  return list.then(Gather{.negative_from_end = true}, {index.reshape({1})});
}

/// Calls `step(inner, turn, carried)` for each turn, and returns the last carried values.
template <class Step>
Results repeat(Frame& frame, const Term& turns, const Results& carried, const Step& step) {
  const std::string& name = turns.emitter().name;
  const auto body = [&](Frame& inner, ir::ValueId turn, const Results& values) {
    const Emitter emitter{inner.graph, name};
    Results results = step(inner, Term(emitter, turn), values);
    results.insert(results.begin(), Term::scalar(emitter, DType::boolean, 1));
    return results;
  };
  return frame.add_loop(name, turns, ir::no_value, carried, body);
}

}  // namespace

Item opened(const Emitter& op, const Item& sequence) {
  if (sequence.kind == Item::Kind::open_sequence) return sequence;
  const Results& tensors = sequence.tensors();
  Item result =
      empty_sequence(op, tensors.empty() ? sequence.dtype : op.graph.type(tensors[0]).dtype);
  for (const ir::ValueId id : tensors) result = open_append(result, {op, id});
  return result;
}

std::optional<int> common_rank(std::optional<int> a, std::optional<int> b) {
  if (a && b && a != b) return unknown_rank;
  return a ? a : b;
}

Item open_append(const Item& sequence, const Term& tensor) {
  const Emitter& op = emitter_of(tensor);
  return open_sequence({concat({elements_of(op, sequence), tensor.reshape({-1})}),
                        concat({shapes_of(op, sequence), row_of(tensor)})},
                       common_rank(sequence.rank, tensor.type().shape.rank()));
}

Term open_length(const Emitter& op, const Item& sequence) {
  return shapes_of(op, sequence).extent(0).reshape({});
}

Term open_at(const Item& sequence, const Term& position) {
  const Emitter& op = emitter_of(position);
  const Term sizes = shapes_of(op, sequence).then(UnaryKind::abs).reduce(ReduceKind::product, {1});
  const Term end = entry(sizes.then(Accumulate{}), position);
  const Term row = entry(shapes_of(op, sequence), position).reshape({row_length});
  const Term lacking = rank_of(sequence) == unknown_rank
                           ? (row < 0).cast(DType::i64).reduce(ReduceKind::sum, {0}, true)
                           : Term::list(op, {row_length - rank_of(sequence)});
  const Term shape = row.slice_between(0, lacking, Term::list(op, {row_length}));
  return elements_of(op, sequence)
      .slice_between(0, end - entry(sizes, position), end)
      .reshape_to({shape});
}

Term open_concat(Frame& frame, const Emitter& op, const Item& sequence, std::int64_t axis,
                 bool has_new_axis) {
  const int rank = rank_of(sequence);
  if (rank == unknown_rank) {
    const auto as_the_first = [&](const Emitter& first) -> Results {
      return {open_concat(frame, op, open_sequence(sequence.values, first.rank(0)), axis,
                          has_new_axis)};
    };
    const Emitter first{op.graph, op.name, {open_at(sequence, Term::list(op, {0}))}};
    return {op, convert_operation(first, as_the_first)[0]};
  }
  const int along = ops::resolve_axis(axis, has_new_axis ? rank + 1 : rank);
  const Term shapes = shapes_of(op, sequence).slice(1, row_length - rank);
  // Tensors that differ where they may not then have too few elements to be reshaped.
  const Term largest = shapes.reduce(ReduceKind::max, {0});
  if (has_new_axis) {
    Ints order;
    for (int other = 1; other <= rank; ++other) order.push_back(other);
    order.insert(order.begin() + along, 0);
    return elements_of(op, sequence).reshape_to({shapes.extent(0), largest}).transpose(order);
  }
  if (along == 0) {
    return elements_of(op, sequence)
        .reshape_to({shapes.slice(1, 0, 1).reduce(ReduceKind::sum, {0}), largest.slice(0, 1)});
  }
  const auto join_next = [&](Frame& inner, const Term& turn, const Results& joined) -> Results {
    Item imported = sequence;
    for (ir::ValueId& id : imported.values) id = inner.import(frame, id);
    return {concat({Term(turn.emitter(), joined[0]), open_at(imported, turn + 1)}, along)};
  };
  const Term first = open_at(sequence, Term::list(op, {0}));
  return {op, repeat(frame, open_length(op, sequence) - 1, {first}, join_next)[0]};
}

Item open_split(Frame& frame, const Term& x, int axis, const Term& sizes, bool keeps_axis) {
  const Emitter& op = emitter_of(x);
  const int rank = keeps_axis ? x.rank() : x.rank() - 1;
  // Fails unless the sizes make up the extent.
  const Term whole = x.reshape_to(
      {x.extents(0, axis), sizes.reduce(ReduceKind::sum, {0}, true), x.extents(axis + 1)});
  if (axis == 0) {
    Ints is_first(row_length);
    is_first[row_length - x.rank()] = 1;
    const Term shapes =
        Term::list(op, is_first).cast(DType::boolean).select(sizes.unsqueeze({1}), row_of(x));
    // An axis that is not kept becomes one that the parts lack.
    const Term dropped = Term::list(op, is_first) * (keeps_axis ? 0 : 2);
    return open_sequence({whole.reshape({-1}), shapes - dropped}, rank);
  }
  const Term ends = sizes.then(Accumulate{});
  const auto cut_next = [&](Frame& inner, const Term& turn, const Results& parts) {
    const auto imported = [&](const Term& outer) {
      return Term(turn.emitter(), inner.import(frame, outer));
    };
    const Term end = entry(imported(ends), turn);
    const Term part = imported(whole).slice_between(axis, end - entry(imported(sizes), turn), end);
    return open_append(open_sequence(parts, rank), keeps_axis ? part : part.squeeze({axis})).values;
  };
  return open_sequence(
      repeat(frame, sizes.extent(0), empty_sequence(op, x.dtype()).values, cut_next), rank);
}

}  // namespace junco::formats::onnx
