#include <algorithm>
#include <cmath>
#include <limits>

#include "core/dtype.hpp"
#include "inspect/bounds.hpp"
#include "ops/dispatch.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/indexing.hpp"

// An elementwise operator is run at both ends of each operand's error, which finds how far a result
// can move, steps and saturation included. Its own rounding is added to that.

namespace junco::inspect {
namespace {

/// An operand, for each element of the result.
struct Spread {
  std::vector<double> values;
  std::vector<double> errors;

  double size(std::size_t i) const { return std::isfinite(values[i]) ? std::abs(values[i]) : 0; }
  bool may_be_zero(std::size_t i) const { return errors[i] > 0 && size(i) <= errors[i]; }
};

Spread spread(const Evaluation& node, std::size_t operand) {
  const std::vector<double> values = ops::load<double>(node.operands[operand]);
  Spread each;
  for (const std::int64_t offset :
       ops::broadcast_offsets(node.operands[operand].shape(), node.result.shape())) {
    each.values.push_back(values[offset]);
    each.errors.push_back(node.is_exact(operand) ? 0 : node.errors[operand][offset]);
  }
  return each;
}

/// The operand at one end of its errors.
Tensor shifted(const Tensor& operand, const Bounds& errors, double direction) {
  std::vector<double> values = ops::load<double>(operand);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isfinite(values[i])) values[i] += direction * errors[i];
    if (operand.dtype() == DType::boolean) values[i] = std::clamp(values[i], 0.0, 1.0);
  }
  Tensor result(operand.type());
  ops::store(values, result);
  return result;
}

double distance(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isnan(a - b) ? infinity : std::abs(a - b);
}

/// Raises each bound to how far `op`'s result moves when its operands go to the ends of their
/// errors.
void cover_ends(const Op& op, const Evaluation& node, Bounds& bounds) {
  const std::vector<double> centre = ops::load<double>(ops::evaluate(op, node.operands)[0]);
  std::vector<std::size_t> inexact;
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    if (!node.is_exact(i)) inexact.push_back(i);
  }
  std::vector<Tensor> operands(node.operands.begin(), node.operands.end());
  for (unsigned ends = 0; ends < 1U << inexact.size(); ++ends) {
    for (std::size_t bit = 0; bit < inexact.size(); ++bit) {
      const std::size_t i = inexact[bit];
      operands[i] = shifted(node.operands[i], node.errors[i], (ends >> bit & 1) != 0 ? 1 : -1);
    }
    const std::vector<double> moved = ops::load<double>(ops::evaluate(op, operands)[0]);
    for (std::size_t i = 0; i < bounds.size(); ++i) {
      bounds[i] = std::max(bounds[i], distance(moved[i], centre[i]));
    }
  }
}

/// Whether a pole or a turn may lie between the ends, which then do not bound the result.
bool escapes_ends(const Op& op, std::span<const Spread> in, std::size_t i) {
  if (std::ranges::any_of(in, [&](const Spread& x) { return x.errors[i] == infinity; }))
    return true;
  if (const auto* unary = op.as<Unary>()) {
    using enum UnaryKind;
    const bool is_periodic = unary->kind == sin || unary->kind == cos || unary->kind == tan;
    return is_periodic ? in[0].errors[i] > 0.25 : unary->kind == reciprocal && in[0].may_be_zero(i);
  }
  const auto* binary = op.as<Binary>();
  switch (binary != nullptr ? binary->kind : BinaryKind::add) {
    case BinaryKind::divide:
    case BinaryKind::floor_divide: return in[1].may_be_zero(i);
    case BinaryKind::power: return in[0].may_be_zero(i) && in[1].values[i] < 0;
    case BinaryKind::modulo:
    case BinaryKind::remainder: return 4 * (in[0].errors[i] + in[1].errors[i]) > in[1].size(i);
    default: return false;
  }
}

Bounds propagate(const Evaluation& node, std::span<const Spread> in) {
  Bounds bounds(node.result.elements());
  if (node.are_exact()) return bounds;
  if (node.op.as<Compare>() != nullptr) {
    // Two numbers may be equal between the ends, and at neither.
    cover_ends(Compare{Comparison::less}, node, bounds);
    cover_ends(Compare{Comparison::greater}, node, bounds);
  } else {
    cover_ends(node.op, node, bounds);
  }
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    if (escapes_ends(node.op, in, i)) bounds[i] = infinity;
  }
  return bounds;
}

/// The rounding of a function whose result has the magnitude `y`, for an argument of magnitude `x`.
double rounding_of(const Unary& function, double x, double y, double tolerance) {
  using enum UnaryKind;
  const double alpha = std::abs(function.alpha);
  // An approximation may be flushed where its result is subnormal, or nearly so.
  const auto of_terms = [&](double terms) {
    return tolerance * terms + 8 * double{std::numeric_limits<float>::min()};
  };
  switch (function.kind) {
    case identity:
    case clamp:
    case abs:
    case negate:
    case sign:
    case floor:
    case ceil:
    case round: return 0;
    case leaky_relu:
    case square:
    case sqrt: return tolerance * y;
    case linear: return tolerance * (alpha * x + std::abs(function.beta));
    case hard_sigmoid: return of_terms(std::min(alpha * x + std::abs(function.beta), 1.0));
    case swish: return of_terms(y) + x * of_terms(0);
    case hard_swish:
    case gelu:
    case gelu_tanh: return of_terms(y + std::min(x, 1.0));
    case elu: return of_terms(y + alpha * std::min(x, 1.0));
    case sin:
    case cos:
    case tan: return of_terms(y + std::min(x, 1.0) / 16);  // the argument less its whole turns
    default: return of_terms(y);
  }
}

double rounding_of(const Evaluation& node, std::span<const Spread> in, std::size_t i, double y) {
  if (const auto* unary = node.op.as<Unary>()) {
    return rounding_of(*unary, in[0].size(i), y, node.tolerance);
  }
  const double last_bit = y > 0 ? std::numeric_limits<float>::denorm_min() : 0;
  if (node.op.as<Multiply>() != nullptr) return node.tolerance * y + last_bit;
  const auto* binary = node.op.as<Binary>();
  if (binary == nullptr) return 0;
  switch (binary->kind) {
    case BinaryKind::minimum:
    case BinaryKind::maximum: return 0;
    case BinaryKind::add:
    case BinaryKind::subtract:
      // A rewrite may round each of the two terms, but that must not swallow a guard such as 1e-6.
      return node.tolerance * (y + (in[0].size(i) + in[1].size(i)) / 512);
    default: return node.tolerance * y + last_bit;
  }
}

}  // namespace

bool is_elementwise(const Op& op) {
  return op.as<Unary>() || op.as<Binary>() || op.as<Multiply>() || op.as<Compare>() ||
         op.as<Select>() || op.as<Cast>() || op.as<Quantize>() || op.as<Dequantize>();
}

Bounds bound_elementwise(const Evaluation& node) {
  const bool rounds = is_float(node.result.dtype());
  if (!rounds && node.are_exact()) return {};
  std::vector<Spread> in;
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    if (node.has(i)) in.push_back(spread(node, i));
  }
  Bounds bounds = propagate(node, in);
  if (!rounds) return bounds;
  const std::vector<double> sizes = magnitudes_of(node.result);
  for (std::size_t i = 0; i < bounds.size(); ++i) bounds[i] += rounding_of(node, in, i, sizes[i]);
  return bounds;
}

}  // namespace junco::inspect
