#include "formats/term.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "core/dtype.hpp"
#include "formats/common.hpp"
#include "graph/halves.hpp"
#include "ops/elements.hpp"

namespace junco::formats {

Term::Term(const Emitter& emitter, Tensor constant)
    : Term(emitter, emitter.graph.add_constant(std::move(constant))) {}

Term Term::list(const Emitter& emitter, const Ints& values) { return {emitter, list_of(values)}; }

Term Term::scalar(const Emitter& emitter, DType dtype, double value) {
  const Tensor tensor(TensorType{dtype});
  ops::store(std::vector{value}, tensor);
  if (ir::is_half(dtype) && ops::load<double>(tensor)[0] != value) {
    return scalar(emitter, DType::f32, value).cast(dtype);
  }
  return {emitter, tensor};
}

int Term::rank() const {
  if (!type().shape.has_rank()) throw UnknownRank(id_);
  return type().shape.rank();
}

std::optional<Ints> Term::known() const {
  if (constant() == nullptr || !is_integer(dtype())) return {};
  return ops::load<std::int64_t>(*constant());
}

Term Term::then(const Op& op, List<ir::ValueId> others) const {
  std::vector<ir::ValueId> operands = {id_};
  operands.insert(operands.end(), others.begin(), others.end());
  return {*emitter_, emitter_->compute(op, operands)};
}

Term Term::then(UnaryKind kind, float alpha, float beta) const {
  return then(Unary{kind, alpha, beta});
}

Term Term::with(BinaryKind kind, const Term& other) const { return then(Binary{kind}, {other}); }

Term Term::is(Comparison kind, const Term& other) const { return then(Compare{kind}, {other}); }

Term Term::select(const Term& a, const Term& b) const { return then(Select{}, {a, b}); }

Term Term::cast(DType to) const {
  if (dtype() == to) return *this;
  return then(ir::is_half(to) ? ir::nominal_cast(to) : Cast{to});
}

Term Term::rounded_to(DType to) const { return ir::is_half(to) ? then(Cast{to}) : cast(to); }

Term Term::extents(std::int64_t first, std::int64_t end) const {
  if (const Shape whole = type().shape; whole.has_rank()) {
    const auto place = [&](std::int64_t axis) {
      return whole.begin() +
             std::clamp<std::int64_t>(axis < 0 ? axis + whole.rank() : axis, 0, whole.rank());
    };
    const Ints part(place(first), std::max(place(first), place(end)));
    if (std::ranges::count(part, Shape::unknown) == 0) return list(*emitter_, part);
  }
  return first == 0 && end == INT64_MAX ? shape() : shape().slice(0, first, end);
}

Term Term::reshape_to(List<Term> lists) const { return then(Reshape{}, {concat(lists)}); }

Term Term::slice(std::int64_t axis, std::int64_t begin, std::int64_t end) const {
  return then(Slice{.begin = {begin}, .end = {end}, .axes = {axis}});
}

Term Term::slice_between(std::int64_t axis, const Term& begin, const Term& end) const {
  return then(Slice{.axes = {axis}}, {begin, end});
}

Term Term::reduce(ReduceKind kind, const Ints& axes, bool keep_axes) const {
  return then(Reduce{kind, axes, keep_axes});
}

Term concat(List<Term> parts, std::int64_t axis) {
  check(!parts.empty(), "there is nothing to join");
  if (parts.size() == 1) return parts[0];
  return parts[0].then(Concat{axis}, std::vector<ir::ValueId>(parts.begin() + 1, parts.end()));
}

Term count_to(const Term& count) {
  const Term limit = count.cast(DType::i64);
  return limit.like(0).then(Range{}, {limit, limit.like(1)});
}

}  // namespace junco::formats
