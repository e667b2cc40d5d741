#include <algorithm>

#include "core/budget.hpp"
#include "formats/common.hpp"
#include "formats/onnx/converters/control/open_sequences.hpp"
#include "formats/onnx/file/tensors.hpp"
#include "formats/onnx/scope.hpp"
#include "formats/ranks.hpp"
#include "ops/support/arguments.hpp"

// Sequences are lists whose length is known when loading, or else open ones. An optional value is
// known then to be there or not.

namespace junco::formats::onnx {
namespace {

/// Operand `index` as a place among `length` tensors, which `may_be_end` for an insertion.
std::int64_t position(const Operation& op, std::size_t index, std::int64_t length,
                      bool may_be_end = false) {
  const std::int64_t last = may_be_end ? length : length - 1;
  const std::optional<Ints> given = op.has(index) ? op.known_list(index) : Ints{last};
  check<Unsupported>(given.has_value(), "the position must be known when loading");
  check(given->size() == 1 && given->front() >= -length && given->front() <= last && last >= 0,
        "position {} is not in a sequence of {}", ops::list_text(*given), length);
  return given->front() + (given->front() < 0 ? length : 0);
}

Term stacked(const Operation& op, const Results& tensors, std::int64_t axis, bool has_new_axis) {
  std::vector<Term> parts;
  parts.reserve(tensors.size());
  for (const ir::ValueId id : tensors)
    parts.push_back(has_new_axis ? Term(op, id).unsqueeze({axis}) : Term(op, id));
  return concat(parts, axis);
}

bool is_open(const Item& item) { return item.kind == Item::Kind::open_sequence; }

Items empty(const Operation& op, const Items&, Scope&) {
  Item sequence = Item::sequence({});
  if (const std::optional<std::int64_t> type = op.integer("dtype"))
    sequence.dtype = dtype_from(*type);
  return {sequence};
}

Items construct(const Operation&, const Items& operands, Scope&) {
  Item sequence = Item::sequence({});
  for (const Item& operand : operands) sequence.values.push_back(operand.tensor());
  return {sequence};
}

Items insert(const Operation& op, const Items& operands, Scope&) {
  if (is_open(operands[0]) && !op.has(2)) return {open_append(operands[0], op[1])};
  Results tensors = operands[0].tensors();
  tensors.insert(tensors.begin() + position(op, 2, std::ssize(tensors), true),
                 operands[1].tensor());
  return {Item::sequence(tensors)};
}

Items erase(const Operation& op, const Items& operands, Scope&) {
  Results tensors = operands[0].tensors();
  const auto place = tensors.begin() + position(op, 1, std::ssize(tensors));
  const DType dtype = op.graph.type(*place).dtype;
  tensors.erase(place);
  Item rest = Item::sequence(tensors);
  rest.dtype = dtype;
  return {rest};
}

Items at(const Operation& op, const Items& operands, Scope&) {
  if (is_open(operands[0])) return {Item(open_at(operands[0], op[1]))};
  const Results& tensors = operands[0].tensors();
  if (op.known_list(1)) return {tensors[position(op, 1, std::ssize(tensors))]};
  const auto is_like_first = [&](ir::ValueId id) {
    return op.graph.type(id).shape.is_static() && op.graph.type(id) == op.graph.type(tensors[0]);
  };
  if (!std::ranges::all_of(tensors, is_like_first))
    return {Item(open_at(opened(op, operands[0]), op[1]))};
  return {Item(
      stacked(op, tensors, 0, true).then(Gather{.negative_from_end = true}, {op[1].reshape({})}))};
}

Items length(const Operation& op, const Items& operands, Scope&) {
  if (is_open(operands[0])) return {Item(open_length(op, operands[0]))};
  return {Item(Term::scalar(op, DType::i64, static_cast<double>(operands[0].tensors().size())))};
}

Items concat_from(const Operation& op, const Items& operands, Scope& scope) {
  const std::optional<std::int64_t> axis = op.integer("axis");
  check(axis.has_value(), "attribute \"axis\" is required");
  const bool has_new_axis = op.integer("new_axis").value_or(0) != 0;
  if (is_open(operands[0]))
    return {Item(open_concat(scope.frame(), op, operands[0], *axis, has_new_axis))};
  return {Item(stacked(op, operands[0].tensors(), *axis, has_new_axis))};
}

Item split_by_sizes(const Operation& op, int axis, Scope& scope) {
  const Term sizes = op[1].cast(DType::i64);
  const std::int64_t count = sizes.type().shape.elements();
  if (count == Shape::unknown) return open_split(scope.frame(), op[0], axis, sizes, true);
  Item parts = Item::sequence({});
  Term begin = Term::list(op, {0});
  for (std::int64_t i = 0; i < count; ++i) {
    count_node();
    const Term end = begin + sizes.slice(0, i, i + 1);
    parts.values.push_back(op[0].slice_between(axis, begin, end));
    begin = end;
  }
  const std::optional<Ints> total = begin.known();
  const std::optional<Ints> extent = op[0].extent(axis).known();
  if (total && extent)
    check(total == extent, "parts of {} in all do not make up {}", total->front(), extent->front());
  return parts;
}

Item split_to_parts(const Operation& op, Scope& scope) {
  const int axis = ops::resolve_axis(op.integer("axis").value_or(0), op.rank(0));
  if (op.has(1) && op.rank(1) > 0) return split_by_sizes(op, axis, scope);
  const std::int64_t extent = op.type(0).shape[axis];
  const std::optional<Ints> size = op.has(1) ? op.known_list(1) : Ints{1};
  if (size) check(size->front() > 0, "parts of size {} make no sense", size->front());
  // The specification ignores `keepdims` once a size is given, but PyTorch's unbind gives both.
  const bool keeps_axis = size != Ints{1} || op.integer("keepdims").value_or(1) != 0;
  if (!size || extent == Shape::unknown) {
    const Term total = op[0].extent(axis);
    const Term most = op.has(1) ? op[1].cast(DType::i64) : total.like(1);
    const Term left = total - total.like(0).then(Range{}, {total, most});
    return open_split(scope.frame(), op[0], axis, left.with(BinaryKind::minimum, most), keeps_axis);
  }
  const std::int64_t step = std::min(size->front(), extent);
  Item parts = Item::sequence({});
  for (std::int64_t begin = 0; begin < extent; begin += step) {
    count_node();
    const Term part = op[0].slice(axis, begin, begin + step);
    parts.values.push_back(keeps_axis ? part : part.squeeze({axis}));
  }
  return parts;
}

Items split_to(const Operation& op, const Items&, Scope& scope) {
  Item sequence = Item::sequence({});
  sequence.values = convert_operation(op, [&](const Operation& assumed) {
    const Item parts = split_to_parts(assumed, scope);
    sequence.kind = parts.kind;
    sequence.rank = common_rank(sequence.rank, parts.rank);
    return parts.values;
  });
  return {sequence};
}

Items optional(const Operation&, const Items& operands, Scope&) {
  return operands.empty() ? Items{ir::no_value} : operands;
}

Items has_element(const Operation& op, const Items& operands, Scope&) {
  const bool has = !operands.empty() && operands[0].kind != Item::Kind::nothing;
  return {Item(Term::scalar(op, DType::boolean, has ? 1 : 0))};
}

Items get_element(const Operation&, const Items& operands, Scope&) {
  check(operands[0].kind != Item::Kind::nothing, "the optional value is empty");
  return operands;
}

constexpr ScopedConverter sequence_table[] = {
    {{"SequenceEmpty", 11, nullptr, "dtype", 0}, empty},
    {{"SequenceConstruct", 11, nullptr, "", 1, any_number}, construct},
    {{"SequenceInsert", 11, nullptr, "", 2, 3}, insert},
    {{"SequenceErase", 11, nullptr, "", 1, 2}, erase},
    {{"SequenceAt", 11, nullptr, "", 2}, at},
    {{"SequenceLength", 11, nullptr}, length},
    {{"ConcatFromSequence", 11, nullptr, "axis new_axis"}, concat_from},
    {{"SplitToSequence", 11, nullptr, "axis keepdims", 1, 2}, split_to},
    {{"Optional", 15, nullptr, "type", 0, 1}, optional},
    {{"OptionalHasElement", 15, nullptr, "", 0, 1}, has_element},
    {{"OptionalGetElement", 15, nullptr}, get_element},
};

}  // namespace

std::span<const ScopedConverter> sequence_converters() { return sequence_table; }

}  // namespace junco::formats::onnx
