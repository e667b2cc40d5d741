#include <algorithm>

#include "core/arithmetic.hpp"
#include "formats/entries.hpp"
#include "formats/movement.hpp"
#include "formats/onnx/converters/movement/movement.hpp"
#include "ops/support/checks.hpp"

namespace junco::formats::onnx {
namespace {

using Entries = std::vector<Entry>;

bool is_open_entry(const Entry& entry) { return !entry.number; }

/// The shape with each 0 replaced by the input's extent, whatever is known of the two.
Term with_zeros_copied(const Term& x, const Term& shape) {
  const Term length = shape.shape();
  const Term own =
      concat({x.shape(), shape}).slice_between(0, Term::list(x.emitter(), {0}), length);
  const Term fits = (shape != 0) | (count_to(length) < x.shape().shape());
  return checked((shape == 0).select(own, shape), fits, "a 0 must have an axis to copy");
}

/// Works out a -1 if the shape holds just the open extents that the input has. False if the two
/// might then differ in size.
bool cancel_open_extents(const Term& x, Entries& entries) {
  Entries own;
  std::int64_t elements = 1;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const Entry extent = entry_for_extent(emitter_of(x).graph, x, axis);
    if (is_open_entry(extent)) own.push_back(extent);
    elements = checked_multiply(elements, extent.number.value_or(1));
  }
  Entries open;
  std::int64_t given = 1;
  for (const Entry& entry : entries) {
    if (is_open_entry(entry)) open.push_back(entry);
    if (entry.number != -1) given = checked_multiply(given, entry.number.value_or(1));
  }
  if (given <= 0 || elements == 0 || !std::ranges::is_permutation(own, open)) return false;
  const auto free_axes = std::ranges::count(entries, Entry{-1});
  if (free_axes != 1) return free_axes == 0 && given == elements;
  if (elements % given != 0) return false;
  *std::ranges::find(entries, Entry{-1}) = {elements / given};
  return true;
}

/// The list in few nodes, for entries that are numbers or extents.
Term list_from(const Emitter& emitter, const Entries& entries) {
  std::vector<Term> runs;
  for (std::size_t first = 0, end = 0; first < entries.size(); first = end) {
    const Entry& head = entries[first];
    Ints numbers;
    for (; end < entries.size() && entries[end].extent_of == head.extent_of; ++end) {
      if (is_open_entry(head) && entries[end].axis != head.axis + std::ssize(numbers)) break;
      numbers.push_back(entries[end].number.value_or(0));
    }
    runs.push_back(
        is_open_entry(head)
            ? Term(emitter, head.extent_of).extents(head.axis, head.axis + std::ssize(numbers))
            : Term::list(emitter, numbers));
  }
  return concat(runs);
}

/// For entries that are numbers or extents, where a 0 means 0.
Term reshape_to_entries(const Term& x, Entries entries) {
  const bool keeps_size = x.type().shape.has_rank() && cancel_open_extents(x, entries);
  if (std::ranges::count_if(entries, is_open_entry) > (keeps_size ? 1 : 0)) {
    return x.then(Reshape{}, {list_from(emitter_of(x), entries)});
  }
  Ints shape(entries.size());
  std::ranges::transform(entries, shape.begin(),
                         [](const Entry& entry) { return entry.number.value_or(-1); });
  return x.reshape(shape);
}

}  // namespace

Results reshape(const Operation& op) {
  const Term x = op[0];
  const bool copies_zeros = op.integer("allowzero").value_or(0) == 0;
  ops::check_numbers("the shape", op.type(1).encoding(), {ops::Numbers::integers});
  std::optional<Entries> entries = entries_of(op.graph, op[1]);
  const auto is_obscure = [&](const Entry& entry) {
    if (entry.number == 0) return copies_zeros && !x.type().shape.has_rank();
    return is_open_entry(entry) && entry.extent_of == ir::no_value;
  };
  if (!entries || std::ranges::any_of(*entries, is_obscure)) {
    if (!copies_zeros) return {x.then(Reshape{}, {op[1]})};
    const Term result = x.then(Reshape{}, {with_zeros_copied(x, op[1].cast(DType::i64))});
    Shape& shape = op.graph.values[result].type.shape;
    for (int axis = 0; entries && axis < shape.rank(); ++axis) {
      if ((*entries)[axis].number > 0) shape[axis] = *(*entries)[axis].number;
    }
    return {result};
  }

  // An extent of another tensor is meant as it is, even when that tensor is empty.
  for (int axis = 0; copies_zeros && axis < std::ssize(*entries); ++axis) {
    if ((*entries)[axis].number != 0) continue;
    check(axis < x.rank(), "the 0 at place {} has no axis of {} to copy", axis, x.type().shape);
    (*entries)[axis] = entry_for_extent(op.graph, x, axis);
  }
  return {reshape_to_entries(x, *entries)};
}

Results flatten(const Operation& op) {
  const Term x = op[0];
  const std::int64_t axis = op.integer("axis").value_or(1);
  const int rank = x.type().shape.rank();
  check(rank < 0 || (axis >= -rank && axis <= rank), "axis {} is out of range for rank {}", axis,
        rank);
  const auto known_product = [](const Term& extents) -> std::int64_t {
    const std::optional<Ints> known = extents.known();
    return known ? Shape(*known).elements() : 0;
  };
  const Term outer = x.extents(0, axis);
  const Term inner = x.extents(axis);
  if (const std::int64_t columns = known_product(inner)) return {x.reshape({-1, columns})};
  if (const std::int64_t rows = known_product(outer)) return {x.reshape({rows, -1})};
  return {x.reshape_to({product_of(outer), product_of(inner)})};
}

}  // namespace junco::formats::onnx
