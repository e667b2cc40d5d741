#include "formats/movement.hpp"
#include "formats/onnx/operation.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/checks.hpp"

namespace junco::formats::onnx {
namespace {

template <class Node>
Results gather_along_axis(const Operation& op) {
  return {op.compute(Node{.axis = op.integer("axis").value_or(0), .negative_from_end = true},
                     op.inputs)};
}

Results gather_nd(const Operation& op) {
  return {op.compute(GatherNd{op.integer("batch_dims").value_or(0), true}, op.inputs)};
}

Results non_zero(const Operation& op) { return {op[0].then(NonZero{}).transpose({1, 0})}; }

Results compress(const Operation& op) {
  const TensorType condition = op.type(1);
  check(condition.dtype == DType::boolean && are_compatible(condition.shape, {Shape::unknown}),
        "the condition must be a list of bools, not {}", condition);
  const std::optional<std::int64_t> axis = op.integer("axis");
  const Term x = axis ? op[0] : op[0].reshape({-1});
  return {x.then(Gather{axis.value_or(0)}, {op[1].then(NonZero{}).reshape({-1})})};
}

Results one_hot(const Operation& op) {
  const Term depth = list_of_length(op[1].cast(DType::i64), 1, "the depth").reshape({});
  Term indices = op[0].cast(DType::i64);
  constexpr std::int64_t first_with_negative_indices = 11;
  if (op.opset >= first_with_negative_indices)
    indices = (indices < 0).select(indices + depth, indices);
  const Term values = op[2].reshape({2});
  return {formats::one_hot(indices, depth, op.integer("axis").value_or(-1), values.slice(0, 1),
                           values.slice(0, 0, 1))};
}

Results reverse_sequence(const Operation& op) {
  return {formats::reverse_sequence(op[0], op[1], op.integer("batch_axis").value_or(1),
                                    op.integer("time_axis").value_or(0))};
}

Results tensor_scatter(const Operation& op) {
  const Term cache = op[0];
  const Term update = op[1];
  const int axis = ops::resolve_axis(op.integer("axis").value_or(-2), cache.rank());
  check(axis > 0, "the sequence cannot lie along axis 0, which is the batch");
  const std::string_view mode = op.text("mode").value_or("linear");
  check<Unsupported>(mode == "linear" || mode == "circular", "mode \"{}\" is not supported", mode);

  std::vector<Term> places;
  places.reserve(axis + 1);
  for (int outer = 0; outer < axis; ++outer) {
    places.push_back(count_along(cache.extent(outer), axis - outer));
  }
  Term steps = count_to(update.extent(axis));
  if (op.has(2)) {
    ops::check_numbers("write_indices", op.type(2).encoding(), {ops::Numbers::integers});
    steps = steps + op[2].reshape_to({cache.extent(0), Term::list(op, Ints(axis, 1))});
  }
  places.push_back(mode == "circular" ? steps % cache.extent(axis) : steps);
  return {write_at(cache, places, update)};
}

constexpr Converter gather_table[] = {
    {"Gather", 1, gather_along_axis<Gather>, "axis", 2},
    {"GatherElements", 11, gather_along_axis<GatherElements>, "axis", 2},
    {"GatherND", 11, gather_nd, "batch_dims", 2},
    {"NonZero", 9, non_zero},
    {"Compress", 9, compress, "axis", 2},
    {"OneHot", 9, one_hot, "axis", 3},
    {"ReverseSequence", 10, reverse_sequence, "batch_axis time_axis", 2},
    {"TensorScatter", 24, tensor_scatter, "axis mode", 2, 3},
};

}  // namespace

std::span<const Converter> gather_converters() { return gather_table; }

}  // namespace junco::formats::onnx
