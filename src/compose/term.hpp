#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>

#include "compose/emitter.hpp"
#include "compose/require.hpp"

namespace junco::compose {

/// A value in a graph, with which a reader or a facade writes an operator as its formula. Shapes
/// and extents are int64 terms too. Those that are known become constants and the rest become
/// nodes, so one formula serves static and dynamic models:
///
///     x.reshape_to({x.extent(0) * x.extent(1), x.extents(2)})
///
/// is a single Reshape for an x of [2,3,4], and reads the shape at run time for [?,3,4].
///
/// `Term{}` stands for an operand that is left out. A term must not outlive its emitter.
class Term {
 public:
  Term() = default;
  Term(const Emitter& emitter, ValueId id) : emitter_(&emitter), id_(id) {}
  Term(const Emitter& emitter, Tensor constant);
  /// An int64 list.
  static Term list(const Emitter& emitter, const Ints& values);
  static Term scalar(const Emitter& emitter, DType dtype, double value);

  operator ValueId() const { return id_; }
  explicit operator bool() const { return id_ != no_value; }
  const Emitter& emitter() const { return *emitter_; }

  // What is known while the graph is built.
  TensorType type() const { return emitter_->type_of(id_); }
  Encoding encoding() const;
  DType dtype() const;
  /// Throws UnknownRank if that is unknown.
  int rank() const;
  /// The same axis, counted from the first. Throws BadInput if there is none such.
  int axis(std::int64_t axis) const;
  /// These may be or hold `Shape::unknown`.
  Shape known_shape() const;
  std::int64_t known_extent(std::int64_t axis) const;
  /// Null unless it is a constant.
  const Tensor* constant() const { return emitter_->constant_of(id_); }
  /// The elements of an integer constant.
  std::optional<Ints> known() const;

  /// `op` on this term, followed by `others`.
  Term then(const Op& op, List<ValueId> others = {}) const;
  /// For an operator with several results.
  std::vector<Term> then_all(const Op& op, List<ValueId> others = {}) const;
  Term then(UnaryKind kind, float alpha = 0, float beta = 0) const;
  Term with(BinaryKind kind, const Term& other) const;
  Term times(const Term& other) const;
  Term min(const Term& other) const { return with(BinaryKind::minimum, other); }
  Term max(const Term& other) const { return with(BinaryKind::maximum, other); }
  Term is(Comparison kind, const Term& other) const;
  /// For a bool term: `a` where it holds, else `b`.
  Term select(const Term& a, const Term& b) const;
  /// The same value, such that integer arithmetic on it, and on what follows from it, saturates. A
  /// slice's bounds need that, since they use the greatest integer for "to the end".
  Term saturating() const;

  /// In a reader, a cast to float16 or bfloat16 changes only the nominal type (graph/halves.hpp).
  Term cast(DType to) const;
  /// For a cast that a file asks for, which always rounds.
  Term rounded_to(DType to) const;
  /// The numbers that the elements mean, as float32.
  Term real() const;
  /// The same numbers in another encoding. A float becomes a plain integer as Cast makes it one.
  Term as(const Encoding& to) const;
  /// A scalar of this term's dtype, with no quantization.
  Term like(double value) const;

  Term shape() const;
  /// The extents of the axes in `[first, end)`, which are clamped as a slice's bounds are. A
  /// constant if those extents are known, even when others are not.
  Term extents(std::int64_t first, std::int64_t end = INT64_MAX) const;
  /// Likewise, as a list of one.
  Term extent(std::int64_t axis) const { return extents(axis, axis == -1 ? INT64_MAX : axis + 1); }

  Term reshape(const Ints& shape) const;
  /// To the given lists, joined.
  Term reshape_to(List<Term> lists) const;
  Term transpose(const Ints& order) const;
  Term squeeze(const Ints& axes) const;
  Term unsqueeze(const Ints& axes) const;
  Term slice(std::int64_t axis, std::int64_t begin, std::int64_t end = INT64_MAX) const;
  /// The bounds are lists of one.
  Term slice_between(std::int64_t axis, const Term& begin, const Term& end) const;
  Term reduce(ReduceKind kind, const Ints& axes, bool keep_axes = false) const;

 private:
  Term or_saturating_as(const Term& other) const { return other.saturates_ ? saturating() : *this; }
  Overflow overflow() const { return saturates_ ? Overflow::saturate : Overflow::wrap; }

  const Emitter* emitter_ = nullptr;
  ValueId id_ = no_value;
  bool saturates_ = false;
};

Term concat(List<Term> parts, std::int64_t axis = 0);
/// The int64 list from 0 to below `count`, which has one element.
Term count_to(const Term& count);

// Integers divide towards zero, and wrap unless a term is `saturating`.
// A number takes the term's dtype.
#define JUNCO_TERM_OPERATOR(symbol, expression)                                    \
  inline Term operator symbol(const Term& a, const Term& b) { return expression; } \
  template <class Number>                                                          \
    requires std::is_arithmetic_v<Number>                                          \
  Term operator symbol(const Term& a, Number b) {                                  \
    return a symbol a.like(static_cast<double>(b));                                \
  }                                                                                \
  template <class Number>                                                          \
    requires std::is_arithmetic_v<Number>                                          \
  Term operator symbol(Number a, const Term& b) {                                  \
    return b.like(static_cast<double>(a)) symbol b;                                \
  }

JUNCO_TERM_OPERATOR(+, a.with(BinaryKind::add, b))
JUNCO_TERM_OPERATOR(-, a.with(BinaryKind::subtract, b))
JUNCO_TERM_OPERATOR(*, a.times(b))
JUNCO_TERM_OPERATOR(/, a.with(BinaryKind::divide, b))
JUNCO_TERM_OPERATOR(%, a.with(BinaryKind::modulo, b))
JUNCO_TERM_OPERATOR(&, a.with(BinaryKind::bit_and, b))
JUNCO_TERM_OPERATOR(|, a.with(BinaryKind::bit_or, b))
JUNCO_TERM_OPERATOR(==, a.is(Comparison::equal, b))
JUNCO_TERM_OPERATOR(!=, a.is(Comparison::not_equal, b))
JUNCO_TERM_OPERATOR(<, a.is(Comparison::less, b))
JUNCO_TERM_OPERATOR(<=, a.is(Comparison::less_equal, b))
JUNCO_TERM_OPERATOR(>, a.is(Comparison::greater, b))
JUNCO_TERM_OPERATOR(>=, a.is(Comparison::greater_equal, b))

#undef JUNCO_TERM_OPERATOR

inline Term operator-(const Term& x) { return x.then(UnaryKind::negate); }
inline Term operator~(const Term& x) { return x.then(UnaryKind::bit_not); }

}  // namespace junco::compose
