#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace junco::ir {

/// The number that each of a program's symbols stands for.
using SymbolValues = std::span<const std::int64_t>;

/// Thrown when an expression outgrows a Dim. The graph is then compiled with no symbols.
struct TooComplex {};

/// A dimension, or any other integer that is known when binding: a sum of products of symbols, such
/// as `64 * batch * length + 3`. Equal expressions have one form, so `==` says that two are equal
/// whatever the symbols stand for. Immutable, and cheap to copy.
class Dim {
 public:
  Dim(std::int64_t constant = 0) : constant_(constant) {}
  static Dim symbol(int index);

  bool is_constant() const { return terms_ == nullptr; }
  /// Of a constant.
  std::int64_t value() const { return constant_; }
  /// Empty if the result is too large for any tensor.
  std::optional<std::int64_t> try_at(SymbolValues symbols) const;
  /// For symbols that the program has accepted. Throws BadInput if the result is too large.
  std::int64_t at(SymbolValues symbols) const {
    return is_constant() ? constant_ : evaluated(symbols);
  }

  /// In ascending order, each once.
  std::vector<int> symbols() const;
  /// Whether every term but the constant one has the sign of `sign`.
  bool has_only_terms_like(int sign) const;
  /// What the last of its symbols equals if the expression is 0, where that needs no division.
  std::optional<Dim> solved_for_last_symbol() const;
  Dim with_symbol_as(int symbol, const Dim& replacement) const;

  friend Dim operator+(const Dim& a, const Dim& b);
  friend Dim operator*(const Dim& a, const Dim& b);
  friend Dim operator-(const Dim& a, const Dim& b) { return a + b * -1; }
  /// Empty unless `a` is a multiple of `b` whatever the symbols stand for.
  friend std::optional<Dim> divide_exactly(const Dim& a, const Dim& b);

  /// An arbitrary order, for maps.
  friend std::strong_ordering order_of(const Dim& a, const Dim& b);
  friend bool operator==(const Dim& a, const Dim& b) {
    return a.terms_ == b.terms_ ? a.constant_ == b.constant_ : std::is_eq(order_of(a, b));
  }

 private:
  struct Term {
    /// The factors, in descending order and followed by -1s.
    std::array<std::int32_t, 8> symbols;
    std::int64_t coefficient;

    auto operator<=>(const Term&) const = default;
  };
  using Terms = std::vector<Term>;

  /// Sorts them, and adds up those with the same symbols.
  static Dim of(Terms terms);
  Terms terms() const;
  std::int64_t evaluated(SymbolValues symbols) const;

  std::int64_t constant_ = 0;
  std::shared_ptr<const Terms> terms_;  // in descending order; null for a constant
};

struct DimOrder {
  bool operator()(const Dim& a, const Dim& b) const { return std::is_lt(order_of(a, b)); }
};

using Dims = std::vector<Dim>;

Dim product_of(std::span<const Dim> dims);

}  // namespace junco::ir
