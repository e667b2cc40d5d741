#include "formats/integer_division.hpp"

#include <algorithm>

#include "core/dtype.hpp"
#include "formats/movement.hpp"
#include "ops/support/elements.hpp"

namespace junco::formats {
namespace {

bool is_plain_integer(const Term& x) { return is_integer(x.dtype()) && !x.type().quantization; }

/// `x`, once the condition is known to hold everywhere.
Term demanding(const Term& x, const Term& condition, std::string_view demand) {
  const Term holds = condition.reshape({-1}).reduce(ReduceKind::min, {0});
  const Term zero = checked(Term::scalar(x.emitter(), DType::i64, 0), holds, demand);
  return holds.constant() != nullptr ? x : x + zero.cast(x.dtype());
}

template <class Predicate>
bool is_constant_with_all(const Term& x, const Predicate& predicate) {
  return x.constant() != nullptr &&
         std::ranges::all_of(ops::load<double>(*x.constant()), predicate);
}

}  // namespace

Term checked_operand(BinaryKind kind, const Term& a, const Term& b) {
  using enum BinaryKind;
  if (!is_plain_integer(a) || !is_plain_integer(b)) return b;
  const auto is_not_zero = [](double value) { return value != 0; };
  if (kind == divide || kind == floor_divide || kind == modulo || kind == remainder) {
    if (is_constant_with_all(b, is_not_zero)) return b;
    return demanding(b, b != 0, "an integer divisor must not be 0");
  }
  if (kind != power || is_constant_with_all(a, is_not_zero) ||
      is_constant_with_all(b, [](double exponent) { return exponent >= 0; })) {
    return b;
  }
  return demanding(b, (a != 0) | (b >= 0), "the integer 0 must not have a negative exponent");
}

}  // namespace junco::formats
