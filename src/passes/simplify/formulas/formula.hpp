#pragma once

#include <memory>
#include <vector>

#include "graph/ir.hpp"

// Real-valued formulas in a normal form: a sum of products of atoms, multiplied out. Two ways of
// writing one formula thus compare equal, whatever their order, brackets and place for a constant.

namespace junco::passes::formulas {

enum class Function {
  input,   ///< the one tensor `x` that a formula is of
  tensor,  ///< a constant with several elements
  sigmoid,
  tanh,
  erf,
  exp,
  sqrt,
  rsqrt,
  reciprocal,
  clamp,
  // Over the axes that the formula reduces, which are the same throughout.
  mean,
  max,
};

struct Atom;

class Formula {
 public:
  Formula(double number = 0);
  static Formula input();
  static Formula tensor(ir::ValueId constant);
  /// Equals nothing, and nor does whatever is made from it.
  static Formula unknown();

  friend Formula operator+(const Formula& a, const Formula& b);
  friend Formula operator*(const Formula& a, const Formula& b);
  friend bool operator==(const Formula& a, const Formula& b);

  friend Formula apply(Function function, const Formula& argument);
  friend Formula clamp(const Formula& argument, double low, double high);
  friend Formula mean(const Formula& argument);
  friend Formula reciprocal(const Formula& argument);

  /// The number that multiplies `product`, which is one term, such as 1 or `x`.
  double coefficient_of(const Formula& product) const;
  /// What the first `function` that is not within another is applied to. Unknown if there is none.
  Formula argument_of(Function function) const;
  /// The constant tensor that is a whole term, or else one that is a factor of `x`; or `no_value`.
  ir::ValueId added_tensor() const;
  ir::ValueId multiplying_tensor() const;

 private:
  using Factors = std::vector<std::shared_ptr<const Atom>>;
  struct Term {
    double coefficient;
    Factors factors;
  };

  static Formula of(Atom atom);
  bool is_unknown() const;
  /// Null unless the formula is one `function`, and no more.
  const Atom* as(Function function) const;
  /// Whether it is the same all along the reduced axes.
  static bool is_uniform(const std::shared_ptr<const Atom>& atom);
  void add(Term term);

  std::vector<Term> terms_;
};

struct Atom {
  Function function;
  Formula argument = {};
  ir::ValueId constant = ir::no_value;
  // A clamp's bounds are 0 and 1, unless one is infinite.
  double low = 0;
  double high = 0;
};

Formula apply(Function function, const Formula& argument);
Formula clamp(const Formula& argument, double low, double high);
Formula mean(const Formula& argument);
Formula reciprocal(const Formula& argument);

inline Formula operator-(const Formula& a) { return a * -1; }
inline Formula operator-(const Formula& a, const Formula& b) { return a + -b; }
inline Formula operator/(const Formula& a, const Formula& b) { return a * reciprocal(b); }
inline Formula square(const Formula& a) { return a * a; }
inline Formula sigmoid(const Formula& a) { return apply(Function::sigmoid, a); }
inline Formula tanh(const Formula& a) { return apply(Function::tanh, a); }
inline Formula erf(const Formula& a) { return apply(Function::erf, a); }
inline Formula exp(const Formula& a) { return apply(Function::exp, a); }
inline Formula sqrt(const Formula& a) { return apply(Function::sqrt, a); }
inline Formula max(const Formula& a) { return apply(Function::max, a); }

}  // namespace junco::passes::formulas
