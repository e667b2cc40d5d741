#include <limits>
#include <numeric>

#include "core/check.hpp"
#include "core/dtype.hpp"
#include "formats/formulas.hpp"
#include "formats/onnx/operation.hpp"
#include "ops/support/arguments.hpp"

namespace junco::formats::onnx {
namespace {

/// The axes to reduce. With none listed, that is all of them, unless the node says otherwise.
Term axes_of(const Operation& op) {
  const Term listed = op.has(1) ? op[1] : Term::list(op, op.integers("axes").value_or(Ints{}));
  const std::int64_t count = listed.type().shape.elements();
  if (count > 0 || op.integer("noop_with_empty_axes").value_or(0) != 0) return listed;
  if (count == 0 && op.type(0).shape.has_rank()) {
    Ints all(op.rank(0));
    std::iota(all.begin(), all.end(), 0);
    return Term::list(op, all);
  }
  const Term is_empty = (listed.extent(0) == 0).cast(DType::i64);
  return concat({listed, count_to(op[0].shape().shape() * is_empty)});
}

Term reduce(const Operation& op, const Term& x, ReduceKind kind, bool keep_axes) {
  const Term axes = axes_of(op);
  if (const std::optional<Ints> known = axes.known()) return x.reduce(kind, *known, keep_axes);
  return x.then(Reduce{.kind = kind, .keep_axes = keep_axes}, {axes});
}

Term reduce(const Operation& op, const Term& x, ReduceKind kind = ReduceKind::sum) {
  return reduce(op, x, kind, op.integer("keepdims").value_or(1) != 0);
}

template <ReduceKind kind>
Results plain(const Operation& op) {
  return {reduce(op, op[0], kind)};
}

template <UnaryKind kind>
Results sum_of(const Operation& op) {
  const Term x = is_float(op.type(0).dtype) ? as_real(op[0]) : op[0];
  return {reduce(op, x.then(kind)).cast(op.type(0).dtype)};
}

Results euclidean_norm(const Operation& op) {
  const Term squares = reduce(op, as_real(op[0]).then(UnaryKind::square));
  return {squares.then(UnaryKind::sqrt).cast(op.type(0).dtype)};
}

Results log_sum(const Operation& op) {
  return {reduce(op, as_real(op[0])).then(UnaryKind::log).cast(op.type(0).dtype)};
}

Results log_sum_exp(const Operation& op) {
  const Term x = as_real(op[0]);
  const Term peak = reduce(op, x, ReduceKind::max, true);
  const Term is_finite = peak.then(UnaryKind::abs) < std::numeric_limits<double>::infinity();
  const Term shift = is_finite.select(peak, x.like(0));
  const Term total = reduce(op, (x - shift).then(UnaryKind::exp));
  return {(total.then(UnaryKind::log) + reduce(op, shift)).cast(op.type(0).dtype)};
}

template <ReduceKind kind>
Results accumulate(const Operation& op) {
  Accumulate node{.kind = kind,
                  .exclusive = op.integer("exclusive").value_or(0) != 0,
                  .reverse = op.integer("reverse").value_or(0) != 0};
  const std::optional<Ints> axis = op.known_list(1);
  if (!axis || axis->size() != 1) return {op[0].then(node, {op[1]})};
  node.axis = axis->front();
  return {op[0].then(node)};
}

/// log(exp(a) + exp(b))
Term log_add(const Term& a, const Term& b) {
  // Equal infinities have no difference.
  const Term gap = (a == b).select(a.like(0), -(a - b).then(UnaryKind::abs));
  return a.with(BinaryKind::maximum, b) + gap.then(UnaryKind::softplus);
}

/// No one shift suits every prefix, so each round joins two partial results, and doubles the span
/// that they cover.
Results log_cumulative_sum_exp(const Operation& op) {
  check(is_float(op.type(0).dtype), "input must be float, not {}", op.type(0).dtype);
  const int axis = ops::resolve_axis(op.integer("axis").value_or(0), op.rank(0));
  constexpr std::int64_t beyond_memory = std::int64_t{1} << 40;
  const std::int64_t extent = op.type(0).shape[axis];
  const std::int64_t length =
      extent == Shape::unknown ? beyond_memory : std::min(extent, beyond_memory);
  Term y = as_real(op[0]);
  for (std::int64_t span = 1; span < length; span *= 2) {
    y = concat({y.slice(axis, 0, span), log_add(y.slice(axis, span), y.slice(axis, 0, -span))},
               axis);
  }
  return {y.cast(op.type(0).dtype)};
}

Term softmax(const Term& x, std::int64_t axis) { return x.then(Softmax{axis}); }

Term log_softmax(const Term& x, std::int64_t axis) {
  return x.then(Softmax{.axis = axis, .log = true});
}

Term hardmax(const Term& x, std::int64_t axis) {
  const Term winner = x.then(ArgMax{.axis = axis, .keep_axis = true});
  const int trailing = axis == -1 ? 0 : x.rank() - 1 - ops::resolve_axis(axis, x.rank());
  return (winner == with_trailing_axes(count_to(x.extent(axis)), trailing)).cast(x.dtype());
}

template <Term (*function)(const Term&, std::int64_t)>
Results along_axis(const Operation& op) {
  return {function(op[0], op.integer("axis").value_or(-1))};
}

/// Before opset 13, the axis and all those after it count as one.
template <Term (*function)(const Term&, std::int64_t)>
Results from_axis(const Operation& op) {
  const Term x = op[0];
  const std::int64_t listed = op.integer("axis").value_or(1);
  if (listed == -1) return {function(x, -1)};
  const int axis = ops::resolve_axis(listed, x.rank());
  if (axis == x.rank() - 1) return {function(x, -1)};
  const Term length = x.extents(axis).reduce(ReduceKind::product, {0}, true);
  return {function(x.reshape_to({x.extents(0, axis), length}), -1).reshape_to({x.extents(0)})};
}

Results determinant(const Operation& op) { return {op[0].then(Determinant{})}; }

constexpr std::string_view attributes = "keepdims noop_with_empty_axes";
constexpr std::string_view axes_attributes = "keepdims axes";

constexpr Converter reduction_table[] = {
    {"ReduceSum", 13, plain<ReduceKind::sum>, attributes, 1, 2},
    {"ReduceSum", 1, plain<ReduceKind::sum>, axes_attributes},
    {"ReduceMean", 18, plain<ReduceKind::mean>, attributes, 1, 2},
    {"ReduceMean", 1, plain<ReduceKind::mean>, axes_attributes},
    {"ReduceMin", 18, plain<ReduceKind::min>, attributes, 1, 2},
    {"ReduceMin", 1, plain<ReduceKind::min>, axes_attributes},
    {"ReduceMax", 18, plain<ReduceKind::max>, attributes, 1, 2},
    {"ReduceMax", 1, plain<ReduceKind::max>, axes_attributes},
    {"ReduceProd", 18, plain<ReduceKind::product>, attributes, 1, 2},
    {"ReduceProd", 1, plain<ReduceKind::product>, axes_attributes},
    {"ReduceL1", 18, sum_of<UnaryKind::abs>, attributes, 1, 2},
    {"ReduceL1", 1, sum_of<UnaryKind::abs>, axes_attributes},
    {"ReduceSumSquare", 18, sum_of<UnaryKind::square>, attributes, 1, 2},
    {"ReduceSumSquare", 1, sum_of<UnaryKind::square>, axes_attributes},
    {"ReduceL2", 18, euclidean_norm, attributes, 1, 2},
    {"ReduceL2", 1, euclidean_norm, axes_attributes},
    {"ReduceLogSum", 18, log_sum, attributes, 1, 2},
    {"ReduceLogSum", 1, log_sum, axes_attributes},
    {"ReduceLogSumExp", 18, log_sum_exp, attributes, 1, 2},
    {"ReduceLogSumExp", 1, log_sum_exp, axes_attributes},
    {"CumSum", 11, accumulate<ReduceKind::sum>, "exclusive reverse", 2},
    {"CumProd", 26, accumulate<ReduceKind::product>, "exclusive reverse", 2},
    {"LogCumSumExp", 29, log_cumulative_sum_exp, "axis"},
    {"Softmax", 13, along_axis<softmax>, "axis"},
    {"Softmax", 1, from_axis<softmax>, "axis"},
    {"LogSoftmax", 13, along_axis<log_softmax>, "axis"},
    {"LogSoftmax", 1, from_axis<log_softmax>, "axis"},
    {"Hardmax", 13, along_axis<hardmax>, "axis"},
    {"Hardmax", 1, from_axis<hardmax>, "axis"},
    {"Det", 11, determinant},
};

}  // namespace

std::span<const Converter> reduction_converters() { return reduction_table; }

}  // namespace junco::formats::onnx
