#include "graph/symbolic/symbols.hpp"

#include <algorithm>

namespace junco::ir {
namespace {

constexpr std::int64_t least_open_extent = 2;
/// A bound such as INT64_MAX, which means "to the end", lies beyond every open number.
constexpr std::int64_t beyond_any = std::int64_t{1} << 62;

bool is_vast(const Dim& dim) {
  return dim.is_constant() && (dim.value() >= beyond_any || dim.value() <= -beyond_any);
}

}  // namespace

Dims Symbols::add(ShapeProgram::Instruction instruction) {
  const std::size_t first = values_.size();
  if (!ShapeProgram::step(instruction, inputs_, values_)) throw TooComplex();
  program_.instructions.push_back(std::move(instruction));
  least_.resize(values_.size());
  Dims given;
  for (std::size_t i = first; i < values_.size(); ++i) {
    given.push_back(Dim::symbol(static_cast<int>(i)));
  }
  return given;
}

Dim Symbols::simplified(const Dim& dim) const {
  Dim result = dim;
  for (const int symbol : dim.symbols()) {
    const auto found = replacements_.find(symbol);
    if (found == replacements_.end()) continue;
    result = result.with_symbol_as(symbol, simplified(found->second));
  }
  return result;
}

Dims Symbols::simplified(Dims dims) const {
  for (Dim& dim : dims) dim = simplified(dim);
  return dims;
}

std::int64_t Symbols::in_example(const Dim& dim) const {
  const std::optional<std::int64_t> number = dim.try_at(values_);
  if (!number) throw TooComplex();
  return *number;
}

bool Symbols::is_never_negative(const Dim& dim) const {
  const auto is_dimension = [&](int symbol) { return least_[symbol] > 0; };
  return dim.has_only_terms_like(1) && std::ranges::all_of(dim.symbols(), is_dimension) &&
         dim.try_at(least_).value_or(-1) >= 0;
}

void Symbols::expect(Is is, const Dim& dim) {
  if (guards_[static_cast<int>(is)].insert(dim).second) add(ShapeProgram::Expect{is, dim});
}

bool Symbols::equal(const Dim& a, const Dim& b) {
  if (a == b) return true;
  if (a.is_constant() && b.is_constant()) return false;
  if (is_vast(a) || is_vast(b)) return fix(a) == fix(b);
  const Dim difference = simplified(a - b);
  if (difference.is_constant()) return difference == 0;
  if (in_example(difference) != 0) {
    if (!is_never_negative(difference - 1) && !is_never_negative(-1 - difference)) {
      expect(Is::not_equal, difference);
    }
    return false;
  }
  expect(Is::equal, difference);
  if (const std::optional<Dim> solved = difference.solved_for_last_symbol()) {
    replacements_.emplace(difference.symbols().back(), *solved);
  }
  return true;
}

bool Symbols::less(const Dim& a, const Dim& b) {
  const Dim left = simplified(a);
  const Dim right = simplified(b);
  const bool is_less = in_example(left) < in_example(right);
  if ((left.is_constant() && right.is_constant()) || is_vast(left) || is_vast(right))
    return is_less;
  const Dim margin = is_less ? right - left - 1 : left - right;
  if (!is_never_negative(margin)) expect(Is::at_least, margin);
  return is_less;
}

std::int64_t Symbols::fix(const Dim& dim) {
  const std::int64_t number = in_example(dim);
  const Dim open = simplified(dim);
  if (open.is_constant()) return number;
  // A lone symbol may hold any bits, with which `equal` would overflow.
  if (const int symbol = open.symbols().back(); open == Dim::symbol(symbol)) {
    add(ShapeProgram::Expect{Is::equal, open, number});
    replacements_.emplace(symbol, number);
  } else if (is_vast(number)) {
    throw TooComplex();
  } else {
    equal(open, number);
  }
  return number;
}

Dim Symbols::as_extent(const Dim& dim) {
  if (in_example(dim) < least_open_extent) return fix(dim);
  Dim open = simplified(dim);
  less(open, least_open_extent);
  const std::vector<int> symbols = open.symbols();
  if (symbols.size() == 1 && open == Dim::symbol(symbols[0]))
    least_[symbols[0]] = least_open_extent;
  return open;
}

Dim Symbols::as_number(const Dim& dim) {
  Dim open = simplified(dim);
  if (open.is_constant()) return open;
  const std::int64_t number = in_example(open);
  if (number < -INT32_MAX || number > INT32_MAX) return fix(open);
  less(INT32_MAX, open);
  less(open, -INT32_MAX);
  return open;
}

Dim Symbols::quotient(const Dim& dividend, const Dim& divisor) {
  const Dim a = simplified(dividend);
  const Dim b = simplified(divisor);
  equal(b, 0);
  if (const std::optional<Dim> exact = divide_exactly(a, b)) return *exact;
  if (a.is_constant() && b.is_constant()) return a.value() / b.value();
  const auto [known, is_new] = quotients_[a].try_emplace(b);
  if (is_new) known->second = add(ShapeProgram::Divide{a, b})[0];
  return simplified(known->second);
}

}  // namespace junco::ir
