#include "passes/simplify/formulas/formula.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace junco::passes::formulas {
namespace {

using AtomPointer = std::shared_ptr<const Atom>;

// No formula that is looked for comes near these, and they bound the time that one takes.
constexpr std::size_t most_terms = 8;
constexpr std::size_t most_factors = 6;

/// Allows for the rounding of float64, in which a formula is multiplied out.
bool is_near(double a, double b) { return std::abs(a - b) <= 1e-12 * std::abs(b); }

bool is_same_atom(const AtomPointer& a, const AtomPointer& b) {
  return a == b || (a->function == b->function && a->constant == b->constant && a->low == b->low &&
                    a->high == b->high && a->argument == b->argument);
}

bool has_same_atoms(const std::vector<AtomPointer>& a, const std::vector<AtomPointer>& b) {
  return std::ranges::is_permutation(a, b, is_same_atom);
}

}  // namespace

Formula::Formula(double number) {
  if (number != 0) terms_.push_back({number, {}});
}

Formula Formula::of(Atom atom) {
  if (atom.argument.is_unknown()) return unknown();
  Formula formula;
  formula.terms_.push_back({1, {std::make_shared<const Atom>(std::move(atom))}});
  return formula;
}

Formula Formula::input() { return of({Function::input}); }
Formula Formula::tensor(ir::ValueId constant) { return of({Function::tensor, {}, constant}); }
Formula Formula::unknown() { return std::numeric_limits<double>::quiet_NaN(); }

bool Formula::is_unknown() const {
  return terms_.size() > most_terms || std::ranges::any_of(terms_, [](const Term& term) {
           return !std::isfinite(term.coefficient) || term.factors.size() > most_factors;
         });
}

const Atom* Formula::as(Function function) const {
  if (terms_.size() != 1 || terms_[0].coefficient != 1) return nullptr;
  const Factors& factors = terms_[0].factors;
  return factors.size() == 1 && factors[0]->function == function ? factors[0].get() : nullptr;
}

bool Formula::is_uniform(const AtomPointer& atom) {
  if (atom->function == Function::input || atom->function == Function::tensor) return false;
  if (atom->function == Function::mean || atom->function == Function::max) return true;
  return std::ranges::all_of(atom->argument.terms_, [](const Term& term) {
    return std::ranges::all_of(term.factors, is_uniform);
  });
}

void Formula::add(Term term) {
  const auto alike = std::ranges::find_if(
      terms_, [&](const Term& other) { return has_same_atoms(other.factors, term.factors); });
  if (alike == terms_.end()) return terms_.push_back(std::move(term));
  if (is_near(alike->coefficient, -term.coefficient)) {
    terms_.erase(alike);
    return;
  }
  // A guard such as 1e-20 would vanish in the sum, and the formula would seem to have none.
  const double ratio = std::abs(alike->coefficient / term.coefficient);
  alike->coefficient += ratio > 1e-9 && ratio < 1e9 ? term.coefficient : std::nan("");
}

Formula operator+(const Formula& a, const Formula& b) {
  if (a.is_unknown() || b.is_unknown()) return Formula::unknown();
  Formula sum = a;
  for (const Formula::Term& term : b.terms_) sum.add(term);
  return sum;
}

Formula operator*(const Formula& a, const Formula& b) {
  if (a.is_unknown() || b.is_unknown()) return Formula::unknown();
  Formula product;
  for (const Formula::Term& left : a.terms_) {
    for (const Formula::Term& right : b.terms_) {
      Formula::Term term{left.coefficient * right.coefficient, left.factors};
      term.factors.insert(term.factors.end(), right.factors.begin(), right.factors.end());
      product.add(std::move(term));
    }
  }
  return product;
}

bool operator==(const Formula& a, const Formula& b) {
  if (a.terms_.size() != b.terms_.size() || a.is_unknown() || b.is_unknown()) return false;
  return std::ranges::all_of(a.terms_, [&](const Formula::Term& left) {
    return std::ranges::any_of(b.terms_, [&](const Formula::Term& right) {
      return is_near(left.coefficient, right.coefficient) &&
             has_same_atoms(left.factors, right.factors);
    });
  });
}

Formula apply(Function function, const Formula& argument) {
  return Formula::of({function, argument});
}

Formula clamp(const Formula& argument, double low, double high) {
  if (!(low < high)) return Formula::unknown();
  if (std::isinf(low) && std::isinf(high)) return argument;
  if (std::isfinite(low) && std::isfinite(high)) {
    const Formula share = (argument - low) * (1 / (high - low));
    return low + (high - low) * Formula::of({Function::clamp, share, ir::no_value, 0, 1});
  }
  if (const Atom* inner = argument.as(Function::clamp)) {
    return clamp(inner->argument, std::max(low, inner->low), std::min(high, inner->high));
  }
  return Formula::of({Function::clamp, argument, ir::no_value, low, high});
}

/// A mean is linear, so `mean(square(x - mean(x)))` becomes `mean(x * x) - square(mean(x))`.
Formula mean(const Formula& argument) {
  if (argument.is_unknown()) return Formula::unknown();
  Formula result;
  for (const Formula::Term& term : argument.terms_) {
    Formula::Term outside{term.coefficient, {}};
    Formula inside = 1;
    Formula::Factors& varying = inside.terms_[0].factors;
    for (const AtomPointer& atom : term.factors) {
      (Formula::is_uniform(atom) ? outside.factors : varying).push_back(atom);
    }
    if (!varying.empty()) {
      outside.factors.push_back(std::make_shared<const Atom>(Atom{Function::mean, inside}));
    }
    result.add(std::move(outside));
  }
  return result;
}

Formula reciprocal(const Formula& argument) {
  if (argument.terms_.size() == 1 && argument.terms_[0].factors.empty()) {
    return argument.is_unknown() ? argument : Formula(1 / argument.terms_[0].coefficient);
  }
  if (const Atom* root = argument.as(Function::sqrt)) return apply(Function::rsqrt, root->argument);
  return apply(Function::reciprocal, argument);
}

double Formula::coefficient_of(const Formula& product) const {
  for (const Term& term : terms_) {
    if (has_same_atoms(term.factors, product.terms_[0].factors)) return term.coefficient;
  }
  return 0;
}

Formula Formula::argument_of(Function function) const {
  for (const Term& term : terms_) {
    for (const AtomPointer& atom : term.factors) {
      if (atom->function == function) return atom->argument;
    }
  }
  return unknown();
}

ir::ValueId Formula::added_tensor() const {
  for (const Term& term : terms_) {
    if (term.factors.size() == 1 && term.factors[0]->function == Function::tensor) {
      return term.factors[0]->constant;
    }
  }
  return ir::no_value;
}

ir::ValueId Formula::multiplying_tensor() const {
  for (const Term& term : terms_) {
    for (const AtomPointer& atom : term.factors) {
      if (term.factors.size() > 1 && atom->function == Function::tensor) return atom->constant;
    }
  }
  return ir::no_value;
}

}  // namespace junco::passes::formulas
