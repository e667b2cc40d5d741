#include "formats/onnx/converters/attention/heads.hpp"

#include <limits>

#include "core/check.hpp"
#include "core/dtype.hpp"

namespace junco::formats::onnx {
namespace {

/// Stacks the rows of the heads of `a` that share one of `b`, so that `b` is not repeated.
Term multiply_heads(const Term& a, const Term& b, const MatMul& product) {
  const Term heads = a.extent(1);
  const Term groups = b.extent(1);
  if (heads.known() && heads.known() == groups.known()) return a.then(product, {b});
  const Term rows = heads / groups * a.extent(2);
  const Term result = a.reshape_to({a.extent(0), groups, rows, a.extent(3)}).then(product, {b});
  return result.reshape_to({a.extents(0, 3), result.extent(3)});
}

}  // namespace

Term operand_of_rank(const Operation& op, std::size_t index, int rank) {
  const Term x = op[index];
  check(x.rank() == rank, "operand {} must have rank {}, not shape {}", index, rank,
        x.type().shape);
  return x;
}

std::int64_t head_count(const Operation& op, std::string_view attribute) {
  const std::int64_t heads = op.integer(attribute).value_or(0);
  check(heads > 0 && heads <= INT32_MAX, "attribute \"{}\" must be a positive count, not {}",
        attribute, heads);
  return heads;
}

Term widened(const Term& x) {
  check(is_float(x.dtype()), "expected floats, but found {}", x.type());
  return x.dtype() == DType::f64 ? x : x.cast(DType::f32);
}

Term unpack_heads(const Term& x, std::int64_t heads) {
  check(x.rank() == 3, "packed heads must have rank 3, not shape {}", x.type().shape);
  return x.reshape_to({x.extents(0, 2), Term::list(x.emitter(), {heads}), x.extent(2) / heads});
}

Term pack_heads(const Term& x) {
  return x.reshape_to({x.extents(0, 2), x.extent(2) * x.extent(3)});
}

Term split_heads(const Term& x, std::int64_t heads) {
  return unpack_heads(x, heads).transpose({0, 2, 1, 3});
}

Term join_heads(const Term& x) { return pack_heads(x.transpose({0, 2, 1, 3})); }

Term scaled(const Term& query, std::optional<float> scale) {
  const Term x = widened(query);
  return scale ? x * *scale : x * x.extent(-1).cast(x.dtype()).then(UnaryKind::rsqrt);
}

std::optional<float> nonzero_scale(const Operation& op) {
  const std::optional<float> scale = op.real("scale");
  return scale == 0.0F ? std::nullopt : scale;
}

Term score(const Term& query, const Term& key, std::optional<float> scale) {
  return multiply_heads(scaled(query, scale), widened(key), {.transpose_b = true});
}

Term mix(const Term& weights, const Term& value) {
  return multiply_heads(weights, value.cast(weights.dtype()), {});
}

Term soft_capped(const Operation& op, const Term& scores) {
  const float cap = op.real("softcap").value_or(0);
  return cap > 0 ? scores.then(UnaryKind::scaled_tanh, cap, 1 / cap) : scores;
}

Term key_distances(const Term& scores, const Term& start) {
  return count_to(scores.extent(3)) - (count_to(scores.extent(2)).unsqueeze({1}) + start);
}

Term masked(const Term& scores, const Term& is_allowed) {
  return is_allowed.select(scores, scores.like(-std::numeric_limits<double>::infinity()));
}

Term padded_to(const Term& x, const Term& length, double value) {
  const Term missing = length - x.extent(-1);
  if (missing.known() == Ints{0}) return x;
  check(x.rank() > 0, "a scalar has no axis to pad");
  const Term others = Term::list(x.emitter(), Ints(2 * x.rank() - 1));
  return x.then(Pad{}, {concat({others, missing}), x.like(value)});
}

}  // namespace junco::formats::onnx
