#include "ops/support/arguments.hpp"

#include <algorithm>

#include "ops/support/checks.hpp"
#include "ops/support/elements.hpp"

namespace junco::ops {

int resolve_axis(std::int64_t axis, int rank) {
  check(axis >= -rank && axis < rank, "axis {} is out of range for rank {}", axis, rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

std::vector<int> resolve_distinct_axes(const Ints& axes, int rank) {
  std::vector<int> resolved;
  for (const std::int64_t listed : axes) {
    const int axis = resolve_axis(listed, rank);
    if (std::ranges::count(resolved, axis) > 0) {
      fail("axis {} is listed twice in {}", axis, list_text(axes));
    }
    resolved.push_back(axis);
  }
  return resolved;
}

std::optional<Ints> list_argument(const Ints& field, Operands in, std::size_t index) {
  if (!has(in, index)) return field;
  const auto [type, value] = in[index];
  check_numbers(fmt::format("operand {}", index), type->encoding(), {Numbers::integers});
  if (type->shape.elements() == 0) return Ints{};
  if (value == nullptr) return std::nullopt;
  Ints list = load<std::int64_t>(*value);
  for (const std::int64_t entry : list) {
    check(entry >= 0 || type->dtype != DType::u64, "operand {} holds {}, which is too large", index,
          static_cast<std::uint64_t>(entry));
  }
  return list;
}

std::int64_t list_length(const Ints& field, Operands in, std::size_t index) {
  return has(in, index) ? in[index].type->shape.elements() : std::ssize(field);
}

std::string list_text(const Ints& list) {
  std::string text;
  for (const std::int64_t entry : list) text += (text.empty() ? "" : ",") + std::to_string(entry);
  return '[' + text + ']';
}

std::vector<bool> reduced_axes(const Reduce& reduce, Operands in) {
  const int rank = in[0].type->shape.rank();
  const Ints axes = list_argument(reduce.axes, in, 1).value();
  std::vector<bool> is_reduced(rank);
  for (const std::int64_t axis : axes) is_reduced[resolve_axis(axis, rank)] = true;
  return is_reduced;
}

std::vector<int> transposed_axes(const Transpose& transpose, Operands in) {
  const int rank = in[0].type->shape.rank();
  Ints order = list_argument(transpose.order, in, 1).value();
  if (order.empty()) {
    for (int axis = rank - 1; axis >= 0; --axis) order.push_back(axis);
  }
  return resolve_distinct_axes(order, static_cast<int>(order.size()));
}

}  // namespace junco::ops
