#pragma once

#include "formats/emitter.hpp"

namespace junco::formats {

/// A value in the graph, with which a reader writes an operator as its formula. Whatever is small
/// and known when loading becomes a constant, and the rest becomes nodes. Shapes and extents are
/// int64 terms, so one formula serves static and dynamic models. It must not outlive its emitter.
class Term {
 public:
  Term(const Emitter& emitter, ir::ValueId id) : emitter_(&emitter), id_(id) {}
  Term(const Emitter& emitter, Tensor constant);
  /// An int64 list.
  static Term list(const Emitter& emitter, const Ints& values);
  /// A number that a half `dtype` cannot hold keeps float32's digits, and is then no constant.
  static Term scalar(const Emitter& emitter, DType dtype, double value);

  operator ir::ValueId() const { return id_; }
  const Emitter& emitter() const { return *emitter_; }
  TensorType type() const { return emitter_->graph.type(id_); }
  DType dtype() const { return type().dtype; }
  /// Throws UnknownRank if that is unknown.
  int rank() const;
  /// Null unless it is a constant.
  const Tensor* constant() const { return emitter_->graph.constant(id_); }
  /// The elements of an integer constant.
  std::optional<Ints> known() const;

  /// `op` on this term, followed by `others`.
  Term then(const Op& op, List<ir::ValueId> others = {}) const;
  Term then(UnaryKind kind, float alpha = 0, float beta = 0) const;
  Term with(BinaryKind kind, const Term& other) const;
  Term is(Comparison kind, const Term& other) const;
  /// For a bool term: `a` where it holds, else `b`.
  Term select(const Term& a, const Term& b) const;
  /// To float16 or bfloat16, this changes only the nominal type (graph/halves.hpp).
  Term cast(DType to) const;
  /// For a cast that the file asks for, which always rounds.
  Term rounded_to(DType to) const;
  /// A scalar of this term's dtype.
  Term like(double value) const { return scalar(*emitter_, dtype(), value); }

  Term shape() const { return then(ShapeOf{}); }
  /// The extents of the axes in `[first, end)`, which are clamped as a slice's bounds are. A
  /// constant if those extents are known, even when others are not.
  Term extents(std::int64_t first, std::int64_t end = INT64_MAX) const;
  /// Likewise, as a list of one.
  Term extent(std::int64_t axis) const { return extents(axis, axis == -1 ? INT64_MAX : axis + 1); }

  Term reshape(const Ints& shape) const { return then(Reshape{shape}); }
  /// To the given lists, joined.
  Term reshape_to(List<Term> lists) const;
  Term transpose(const Ints& order) const { return then(Transpose{order}); }
  Term squeeze(const Ints& axes) const { return then(Squeeze{axes}); }
  Term unsqueeze(const Ints& axes) const { return then(Unsqueeze{axes}); }
  Term slice(std::int64_t axis, std::int64_t begin, std::int64_t end = INT64_MAX) const;
  /// The bounds are lists of one.
  Term slice_between(std::int64_t axis, const Term& begin, const Term& end) const;
  Term reduce(ReduceKind kind, const Ints& axes, bool keep_axes = false) const;

 private:
  const Emitter* emitter_;
  ir::ValueId id_;
};

Term concat(List<Term> parts, std::int64_t axis = 0);
/// The int64 list from 0 to below `count`, which has one element.
Term count_to(const Term& count);

// Integers wrap, and divide towards zero. A number takes the term's dtype.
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
JUNCO_TERM_OPERATOR(*, a.then(Multiply{}, {b}))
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

}  // namespace junco::formats
