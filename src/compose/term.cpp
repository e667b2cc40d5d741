#include "compose/term.hpp"

#include <algorithm>

namespace junco::compose {
namespace {

/// Empty unless the elements are of one of those types.
template <class Integer, class... Others>
std::optional<Ints> integers_in(const Tensor& tensor) {
  if (tensor.dtype() == dtype_of<Integer>()) {
    Ints numbers(tensor.elements());
    std::copy_n(tensor.values<Integer>().data(), numbers.size(), numbers.data());
    return numbers;
  }
  if constexpr (sizeof...(Others) > 0) return integers_in<Others...>(tensor);
  return {};
}

Results operands_of(const Term& first, List<ValueId> others) {
  Results operands(1 + others.size(), first);
  std::copy(others.begin(), others.end(), operands.begin() + 1);
  return operands;
}

}  // namespace

Term::Term(const Emitter& emitter, Tensor constant)
    : Term(emitter, emitter.add_constant(std::move(constant))) {}

Term Term::list(const Emitter& emitter, const Ints& values) {
  return {emitter, Tensor::of<std::int64_t>({std::ssize(values)}, values)};
}

Term Term::scalar(const Emitter& emitter, DType dtype, double value) {
  return {emitter, emitter.add_scalar(dtype, value)};
}

Encoding Term::encoding() const { return type().encoding(); }

DType Term::dtype() const { return type().dtype; }

int Term::rank() const {
  const Shape whole = known_shape();
  if (!whole.has_rank()) throw UnknownRank(id_);
  return whole.rank();
}

int Term::axis(std::int64_t axis) const {
  const int count = rank();
  require(axis >= -count && axis < count, "axis {} is out of range for rank {}", axis, count);
  return static_cast<int>(axis < 0 ? axis + count : axis);
}

Shape Term::known_shape() const { return type().shape; }

std::int64_t Term::known_extent(std::int64_t axis) const { return known_shape()[this->axis(axis)]; }

std::optional<Ints> Term::known() const {
  using std::int16_t, std::int32_t, std::int64_t, std::int8_t;
  using std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;
  const Tensor* tensor = constant();
  if (tensor == nullptr) return {};
  return integers_in<int64_t, int32_t, int16_t, int8_t, uint64_t, uint32_t, uint16_t, uint8_t>(
      *tensor);
}

Term Term::then(const Op& op, List<ValueId> others) const {
  return Term(*emitter_, emitter_->compute(op, operands_of(*this, others))).or_saturating_as(*this);
}

std::vector<Term> Term::then_all(const Op& op, List<ValueId> others) const {
  std::vector<Term> results;
  for (const ValueId result : emitter_->add_all(op, operands_of(*this, others))) {
    results.emplace_back(*emitter_, result);
  }
  return results;
}

Term Term::then(UnaryKind kind, float alpha, float beta) const {
  return then(Unary{kind, alpha, beta});
}

Term Term::with(BinaryKind kind, const Term& other) const {
  const Term a = or_saturating_as(other);
  return a.then(Binary{kind, a.overflow()}, {other});
}

Term Term::times(const Term& other) const {
  const Term a = or_saturating_as(other);
  return a.then(Multiply{.overflow = a.overflow()}, {other});
}

Term Term::is(Comparison kind, const Term& other) const { return then(Compare{kind}, {other}); }

Term Term::select(const Term& a, const Term& b) const { return then(Select{}, {a, b}); }

Term Term::saturating() const {
  Term same = *this;
  same.saturates_ = true;
  return same;
}

Term Term::cast(DType to) const { return dtype() == to ? *this : then(emitter_->cast_to(to)); }

Term Term::rounded_to(DType to) const {
  return to == DType::f16 || to == DType::bf16 ? then(Cast{to}) : cast(to);
}

Term Term::real() const { return as({DType::f32}); }

Term Term::as(const Encoding& to) const {
  const Encoding from = encoding();
  if (from == to) return *this;
  if (to.quantization) {
    return (from.quantization || is_float(from.dtype) ? *this : real()).then(Quantize{to});
  }
  if (!from.quantization) return cast(to.dtype);
  return is_float(to.dtype) ? then(Dequantize{to.dtype}) : real().cast(to.dtype);
}

Term Term::like(double value) const { return scalar(*emitter_, dtype(), value); }

Term Term::shape() const { return then(ShapeOf{}); }

Term Term::extents(std::int64_t first, std::int64_t end) const {
  if (const Shape whole = known_shape(); whole.has_rank()) {
    const auto place = [&](std::int64_t axis) {
      return whole.begin() +
             std::clamp<std::int64_t>(axis < 0 ? axis + whole.rank() : axis, 0, whole.rank());
    };
    const Ints part(place(first), std::max(place(first), place(end)));
    if (std::ranges::count(part, Shape::unknown) == 0) return list(*emitter_, part);
  }
  return first == 0 && end == INT64_MAX ? shape() : shape().slice(0, first, end);
}

Term Term::reshape(const Ints& shape) const { return then(Reshape{shape}); }

Term Term::reshape_to(List<Term> lists) const { return then(Reshape{}, {concat(lists)}); }

Term Term::transpose(const Ints& order) const { return then(Transpose{order}); }

Term Term::squeeze(const Ints& axes) const { return then(Squeeze{axes}); }

Term Term::unsqueeze(const Ints& axes) const { return then(Unsqueeze{axes}); }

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
  require(!parts.empty(), "there is nothing to join");
  if (parts.size() == 1) return parts[0];
  return parts[0].then(Concat{axis}, Results(parts.begin() + 1, parts.end()));
}

Term count_to(const Term& count) {
  const Term limit = count.cast(DType::i64);
  return limit.like(0).then(Range{}, {limit, limit.like(1)});
}

}  // namespace junco::compose
