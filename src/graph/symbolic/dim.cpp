#include "graph/symbolic/dim.hpp"

#include <algorithm>
#include <functional>
#include <iterator>

#include "core/check.hpp"

namespace junco::ir {
namespace {

constexpr std::int32_t no_symbol = -1;
constexpr std::size_t most_terms = 64;
/// Leaves room to add offsets, and to count bytes.
constexpr std::int64_t largest_number = std::int64_t{1} << 61;

using Factors = std::array<std::int32_t, 8>;
constexpr Factors no_factors = {-1, -1, -1, -1, -1, -1, -1, -1};

std::span<const std::int32_t> used(const Factors& factors) {
  return {factors.begin(), std::ranges::find(factors, no_symbol)};
}

std::int64_t exact_sum(std::int64_t a, std::int64_t b) {
  if (__builtin_add_overflow(a, b, &a)) throw TooComplex();
  return a;
}

std::int64_t exact_product(std::int64_t a, std::int64_t b) {
  if (__builtin_mul_overflow(a, b, &a)) throw TooComplex();
  return a;
}

}  // namespace

Dim Dim::symbol(int index) {
  Term term{no_factors, 1};
  term.symbols[0] = index;
  return of({term});
}

Dim Dim::of(Terms terms) {
  std::ranges::sort(terms, std::greater());
  Terms sums;
  for (const Term& term : terms) {
    if (!sums.empty() && sums.back().symbols == term.symbols) {
      sums.back().coefficient = exact_sum(sums.back().coefficient, term.coefficient);
    } else {
      sums.push_back(term);
    }
  }
  std::erase_if(sums, [](const Term& term) { return term.coefficient == 0; });
  if (sums.empty()) return 0;
  if (sums.front().symbols == no_factors) return sums.front().coefficient;
  if (sums.size() > most_terms) throw TooComplex();
  Dim dim;
  dim.terms_ = std::make_shared<const Terms>(std::move(sums));
  return dim;
}

Dim::Terms Dim::terms() const { return terms_ ? *terms_ : Terms{{no_factors, constant_}}; }

std::optional<std::int64_t> Dim::try_at(SymbolValues symbols) const {
  if (is_constant()) return constant_;
  std::int64_t sum = 0;
  bool overflows = false;
  for (const auto& [factors, coefficient] : *terms_) {
    std::int64_t term = coefficient;
    for (std::size_t i = 0; i < factors.size() && factors[i] != no_symbol; ++i) {
      overflows |= __builtin_mul_overflow(term, symbols[factors[i]], &term);
    }
    overflows |= __builtin_add_overflow(sum, term, &sum);
  }
  if (overflows) return {};
  return sum;
}

std::int64_t Dim::evaluated(SymbolValues symbols) const {
  const std::optional<std::int64_t> number = try_at(symbols);
  // A lone symbol may hold any bits.
  const bool is_symbol = terms_->size() == 1 && terms_->front().coefficient == 1 &&
                         terms_->front().symbols[1] == no_symbol;
  if (!number || (*number > largest_number && !is_symbol)) fail("a shape has too many elements");
  return *number;
}

std::vector<int> Dim::symbols() const {
  std::vector<int> all;
  if (is_constant()) return all;
  for (const Term& term : *terms_) std::ranges::copy(used(term.symbols), std::back_inserter(all));
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

bool Dim::has_only_terms_like(int sign) const {
  return is_constant() || std::ranges::all_of(*terms_, [&](const Term& term) {
           return term.symbols == no_factors || (term.coefficient > 0) == (sign > 0);
         });
}

std::optional<Dim> Dim::solved_for_last_symbol() const {
  if (is_constant()) return {};
  // Any other term with that symbol would come before the one that has it alone.
  const auto& [factors, coefficient] = terms_->front();
  if (factors[1] != no_symbol) return {};
  return divide_exactly(of({terms_->begin() + 1, terms_->end()}) * -1, coefficient);
}

Dim Dim::with_symbol_as(int symbol, const Dim& replacement) const {
  Dim sum;
  for (const auto& [factors, coefficient] : terms()) {
    Dim term = coefficient;
    for (const int factor : used(factors)) {
      term = term * (factor == symbol ? replacement : Dim::symbol(factor));
    }
    sum = sum + term;
  }
  return sum;
}

Dim operator+(const Dim& a, const Dim& b) {
  if (a.is_constant() && b.is_constant()) return exact_sum(a.value(), b.value());
  if (a == 0 || b == 0) return a == 0 ? b : a;
  Dim::Terms terms = a.terms();
  std::ranges::copy(b.terms(), std::back_inserter(terms));
  return Dim::of(std::move(terms));
}

Dim operator*(const Dim& a, const Dim& b) {
  if (a.is_constant() && b.is_constant()) return exact_product(a.value(), b.value());
  if (a == 1 || b == 1) return a == 1 ? b : a;
  Dim::Terms terms;
  const Dim::Terms right = b.terms();
  for (const Dim::Term& x : a.terms()) {
    for (const Dim::Term& y : right) {
      if (used(x.symbols).size() + used(y.symbols).size() > no_factors.size()) throw TooComplex();
      terms.push_back({no_factors, exact_product(x.coefficient, y.coefficient)});
      std::ranges::merge(used(x.symbols), used(y.symbols), terms.back().symbols.begin(),
                         std::greater());
    }
  }
  return Dim::of(std::move(terms));
}

// Long division: each step takes away the leading term of what is left.
std::optional<Dim> divide_exactly(const Dim& a, const Dim& b) {
  if (b == 0) return {};
  if (b == 1 || b == -1) return a * b;
  if (a.is_constant() && b.is_constant()) {
    return a.value() % b.value() == 0 ? std::optional<Dim>(a.value() / b.value()) : std::nullopt;
  }
  const Dim::Term divisor = b.terms().front();
  Dim quotient;
  for (Dim left = a; left != 0;) {
    const Dim::Term leading = left.terms().front();
    if (leading.coefficient == INT64_MIN || leading.coefficient % divisor.coefficient != 0 ||
        !std::ranges::includes(used(leading.symbols), used(divisor.symbols), std::greater())) {
      return {};
    }
    Dim::Term term{no_factors, leading.coefficient / divisor.coefficient};
    std::ranges::set_difference(used(leading.symbols), used(divisor.symbols), term.symbols.begin(),
                                std::greater());
    const Dim part = Dim::of({term});
    quotient = quotient + part;
    left = left - part * b;
  }
  return quotient;
}

std::strong_ordering order_of(const Dim& a, const Dim& b) {
  if (a.is_constant() && b.is_constant()) return a.constant_ <=> b.constant_;
  if (a.is_constant() || b.is_constant()) return b.is_constant() <=> a.is_constant();
  return *a.terms_ <=> *b.terms_;
}

Dim product_of(std::span<const Dim> dims) {
  if (std::ranges::count(dims, Dim(0)) > 0) return 0;
  Dim product = 1;
  for (const Dim& dim : dims) product = product * dim;
  return product;
}

}  // namespace junco::ir
