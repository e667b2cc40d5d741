#include "core/check.hpp"
#include "core/dtype.hpp"
#include "formats/movement.hpp"
#include "formats/onnx/operation.hpp"
#include "formats/ranks.hpp"

namespace junco::formats::onnx {
namespace {

template <class Node>
Results arg_extreme(const Operation& op) {
  const Node node{.axis = op.integer("axis").value_or(0),
                  .keep_axis = op.integer("keepdims").value_or(1) != 0,
                  .last = op.integer("select_last_index").value_or(0) != 0};
  return {op.add(node, op.inputs)};
}

Results slice_by_attributes(const Operation& op) {
  const std::optional<Ints> starts = op.integers("starts");
  const std::optional<Ints> ends = op.integers("ends");
  check(starts && ends, R"(attributes "starts" and "ends" are required)");
  return {op.compute(Slice{*starts, *ends, {}, op.integers("axes").value_or(Ints{})}, op.inputs)};
}

/// Whether a slice might step backwards from before the first element.
bool may_start_too_early(const std::optional<Ints>& starts, const std::optional<Ints>& steps) {
  if (!starts && !steps) return true;
  for (std::size_t i = 0; i < (steps ? *steps : *starts).size(); ++i) {
    const bool is_forward = steps && (*steps)[i] > 0;
    const bool is_inside = starts && i < starts->size() && (*starts)[i] >= -1;
    if (!is_forward && !is_inside) return true;
  }
  return false;
}

Results slice(const Operation& op) {
  enum Operand : std::size_t { data, starts, ends, axes, steps };
  ir::ValueId begin = op.input(starts);
  // ONNX then starts at the first element, where NumPy takes none.
  if (may_start_too_early(op.known_list(starts), op.known_list(steps))) {
    const Term given = bounds_list(op[starts]);
    const Term floors = -op[data].shape();
    begin = given.max(op.has(axes) ? entries_at(floors, bounds_list(op[axes]), given)
                                   : as_long_as(floors, given));
  }
  return {op.compute(Slice{},
                     {op.input(data), begin, op.input(ends), op.input(steps), op.input(axes)})};
}

Combine combine_of(std::string_view reduction, DType dtype) {
  const bool is_boolean = dtype == DType::boolean;
  if (reduction == "none") return Combine::update;
  if (reduction == "add") return is_boolean ? Combine::max : Combine::add;
  if (reduction == "mul") return is_boolean ? Combine::min : Combine::multiply;
  if (reduction == "max") return Combine::max;
  if (reduction == "min") return Combine::min;
  fail<Unsupported>("reduction \"{}\" is not supported", reduction);
}

/// For int64 operands and a positive divisor.
ir::ValueId floor_divide(const Operation& op, ir::ValueId dividend, ir::ValueId divisor) {
  const ir::ValueId quotient = op.add(Binary{BinaryKind::divide}, {dividend, divisor});
  const ir::ValueId product = op.add(Multiply{}, {quotient, divisor});
  const ir::ValueId remainder = op.add(Binary{BinaryKind::subtract}, {dividend, product});
  return op.add(Binary{}, {quotient, op.add(Unary{UnaryKind::clamp, -1, 0}, {remainder})});
}

/// The mean of each element and its updates. `sum` is the scatter that adds.
ir::ValueId scatter_mean(const Operation& op, const Op& sum) {
  const DType dtype = op.type(0).dtype;
  check(dtype != DType::boolean, "booleans have no mean");
  check<Unsupported>(is_float(dtype) || size_of(dtype) < 8, "a mean of {} is not supported", dtype);
  const Cast widen{is_float(dtype) ? DType::f64 : DType::i64};
  const auto wide = [&](std::size_t index) { return op.add(widen, {op.input(index)}); };
  const auto ones_like = [&](std::size_t index) {  // through integers, among which is no NaN
    return op.add(Unary{UnaryKind::clamp, 1, 1}, {op.add(Cast{DType::i64}, {op.input(index)})});
  };
  const ir::ValueId totals = op.add(sum, {wide(0), op.input(1), wide(2)});
  const ir::ValueId counts = op.add(sum, {ones_like(0), op.input(1), ones_like(2)});
  const ir::ValueId means =
      is_float(dtype) ? op.add(Binary{BinaryKind::divide}, {totals, op.add(widen, {counts})})
                      : floor_divide(op, totals, counts);
  return op.add(Cast{dtype}, {means});
}

template <class Node>
Results scatter(const Operation& op, Node node) {
  op.check_same_dtype(0, 2);
  const std::string_view reduction = op.text("reduction").value_or("none");
  const bool is_mean = reduction == "mean";
  node.combine = is_mean ? Combine::add : combine_of(reduction, op.type(0).dtype);
  node.negative_from_end = true;
  return {is_mean ? scatter_mean(op, node) : op.add(node, op.inputs)};
}

Results scatter_nd(const Operation& given) {
  // Some exporters give a lone row of indices a batch of one update.
  Operation op = given;
  if (const Term is_row = has_rank(given[1], 1); is_row.known() != Ints{0}) {
    const auto rank_of = [&](std::size_t index) { return given[index].extents(0).shape(); };
    const Term has_batch = rank_of(2) == rank_of(0) - product_of(given[1].extents(0)) + 1;
    op.inputs[1] = unsqueeze_if(is_row * has_batch.cast(DType::i64), given[1], 0);
  }
  return scatter(op, ScatterNd{});
}

Results scatter_elements(const Operation& op) {
  return scatter(op, ScatterElements{op.integer("axis").value_or(0)});
}

constexpr Converter indexing_table[] = {
    {"ArgMax", 1, arg_extreme<ArgMax>, "axis keepdims select_last_index"},
    {"ArgMin", 1, arg_extreme<ArgMin>, "axis keepdims select_last_index"},
    {"Slice", 10, slice, "", 3, 5},
    {"Slice", 1, slice_by_attributes, "starts ends axes"},
    {"ScatterND", 11, scatter_nd, "reduction", 3},
    {"ScatterElements", 11, scatter_elements, "axis reduction", 3},
    {"Scatter", 9, scatter_elements, "axis", 3},
};

}  // namespace

std::span<const Converter> indexing_converters() { return indexing_table; }

}  // namespace junco::formats::onnx
