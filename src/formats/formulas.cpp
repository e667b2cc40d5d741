#include "formats/formulas.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/check.hpp"
#include "core/dtype.hpp"
#include "formats/integer_division.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/elements.hpp"

namespace junco::formats {
namespace {

/// The value of a constant of one element, unless broadcasting it could raise the rank of `x`.
std::optional<double> scalar_beside(const Term& x, const Term& other) {
  const Tensor* constant = other.constant();
  if (constant == nullptr || constant->elements() != 1 || constant->quantization()) return {};
  if (constant->shape().rank() > std::max(x.type().shape.rank(), 0)) return {};
  return ops::load<double>(*constant)[0];
}

std::optional<Term> cheap_power(const Term& x, double exponent) {
  using enum UnaryKind;
  if (exponent == 1) return x;
  if (exponent == 2) return x.then(square);
  if (exponent == 3) return x.then(square) * x;
  if (exponent == 4) return x.then(square).then(square);
  if (!is_float(x.dtype())) return {};
  if (exponent == 0.5) return x.then(sqrt);
  if (exponent == -0.5) return x.then(rsqrt);
  if (exponent == -1) return x.then(reciprocal);
  if (exponent == -2) return x.then(reciprocal).then(square);
  if (exponent != -0.75) return {};
  const Term root = x.then(rsqrt);
  return root * root.then(sqrt);
}

}  // namespace

Term as_real(const Term& x) {
  check(x.dtype() != DType::boolean, "the operator needs numbers, not {}", x.dtype());
  return x.cast(is_float(x.dtype()) && x.dtype() != DType::f64 ? DType::f32 : DType::f64);
}

Term fold_operands(const Emitter& op, BinaryKind kind) {
  Term total = op[0];
  for (std::size_t i = 1; i < op.inputs.size(); ++i) {
    check(op[i].dtype() == total.dtype(), "operand 0 is {}, but operand {} is {}", total.dtype(), i,
          op[i].dtype());
    total = total.with(kind, op[i]);
  }
  return total;
}

Term power(const Term& x, const Term& exponent) {
  const DType dtype = x.dtype();
  const auto exact = [&](const Term& count) {
    return x.then(Binary{.kind = BinaryKind::power, .output = x.type().encoding()},
                  {checked_operand(BinaryKind::power, x, count)});
  };
  if (const std::optional<double> known = scalar_beside(x, exponent)) {
    if (const std::optional<Term> cheap = cheap_power(x, *known)) return *cheap;
    const bool is_whole = std::floor(*known) == *known && std::abs(*known) < 0x1p53;
    if (is_integer(dtype) && is_whole) return exact(exponent.cast(DType::i64));
  }
  if (dtype == exponent.dtype() || (is_integer(dtype) && is_integer(exponent.dtype()))) {
    return exact(exponent);
  }
  const Term base = exponent.dtype() == DType::f64 ? x.cast(DType::f64) : as_real(x);
  return base.with(BinaryKind::power, exponent.cast(base.dtype())).cast(dtype);
}

Term normalize_locally(const Term& x, const LocalResponse& response) {
  check(is_float(x.dtype()), "input must be float, not {}", x.type().encoding());
  const int axis = ops::resolve_axis(response.axis, x.rank());
  const std::int64_t extent = x.type().shape[axis];
  const std::int64_t reach = extent == Shape::unknown ? INT32_MAX : extent;
  const std::int64_t before = std::min(response.before, reach);
  const std::int64_t after = std::min(response.after, reach);
  constexpr std::int64_t widest = 1024;  // each neighbour costs two nodes
  check<Unsupported>(before + after <= widest, "a window of {} neighbours is above the limit of {}",
                     before + after, widest);

  Ints pads(2 * static_cast<std::size_t>(x.rank()));
  pads[2 * static_cast<std::size_t>(axis)] = before;
  pads[2 * static_cast<std::size_t>(axis) + 1] = after;
  const Term real = as_real(x);
  const Term squares = real.then(UnaryKind::square).then(Pad{pads});
  Term sum = squares.slice(axis, before + after);
  for (std::int64_t shift = 0; shift < before + after; ++shift) {
    sum = sum + squares.slice(axis, shift, shift - before - after);
  }
  const Term base = sum.then(UnaryKind::linear, static_cast<float>(response.alpha), response.bias);
  return (real * power(base, base.like(-response.beta))).cast(x.dtype());
}

Term with_trailing_axes(const Term& x, int count) {
  if (count <= 0) return x;
  Ints axes(count);
  std::iota(axes.begin(), axes.end(), -count);
  return x.unsqueeze(axes);
}

}  // namespace junco::formats
