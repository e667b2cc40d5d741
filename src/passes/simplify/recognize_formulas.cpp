#include <cmath>
#include <limits>
#include <numbers>
#include <optional>

#include "passes/passes.hpp"
#include "passes/simplify/formulas/region.hpp"

namespace junco::passes {
namespace formulas {
namespace {

/// An operator, and its operands after `x`.
struct Match {
  Op op;
  std::vector<ir::ValueId> constants = {};
};

/// The formulas of one element that have no free parameter.
std::vector<std::pair<Formula, Unary>> fixed_formulas() {
  using std::numbers::sqrt2;
  const Formula x = Formula::input();
  const Formula cubic = sqrt2 * std::numbers::inv_sqrtpi * (x + 0.044715 * x * x * x);
  return {
      {1 / (1 + exp(-x)), {UnaryKind::sigmoid}},
      {x / (1 + exp(-x)), {UnaryKind::swish, 1}},
      {x * clamp(x + 3, 0, 6) / 6, {UnaryKind::hard_swish}},
      // The two hard sigmoids in use. Any other ramp may be a scaling that must be exact.
      {clamp(1.0 / 6 * x + 0.5, 0, 1), {UnaryKind::hard_sigmoid, 1.0F / 6, 0.5F}},
      {clamp(0.2 * x + 0.5, 0, 1), {UnaryKind::hard_sigmoid, 0.2F, 0.5F}},
      {x * (1 + erf(x / sqrt2)) / 2, {UnaryKind::gelu}},
      {x * (1 - erf(-x / sqrt2)) / 2, {UnaryKind::gelu}},
      {x * (1 + tanh(cubic)) / 2, {UnaryKind::gelu_tanh}},
      {x * sigmoid(2 * cubic), {UnaryKind::gelu_tanh}},
  };
}

std::optional<Match> match_activations(const Formula& f, const Formula& x) {
  if (const double a = f.argument_of(Function::sigmoid).coefficient_of(x); a != 0) {
    const Unary swish{UnaryKind::swish, static_cast<float>(a)};
    if (std::isfinite(swish.alpha) && f == x * sigmoid(a * x)) return Match{swish};
  }
  // Never destroyed, since a thread may load a model while the program exits.
  static const auto& fixed = *new auto(fixed_formulas());
  for (const auto& [formula, unary] : fixed) {
    if (f == formula) return Match{unary};
  }
  return {};
}

std::optional<Match> match_normalizations(const Formula& f, const Formula& x, int axes) {
  const double epsilon = f.argument_of(Function::rsqrt).coefficient_of(1);
  const std::vector<ir::ValueId> constants = {f.multiplying_tensor(), f.added_tensor()};
  const Formula scale = constants[0] == ir::no_value ? 1 : Formula::tensor(constants[0]);
  const Formula bias = constants[1] == ir::no_value ? 0 : Formula::tensor(constants[1]);
  const auto is = [&](const Formula& offset, const Formula& variance) {
    return f == offset / sqrt(variance + epsilon) * scale + bias;
  };
  const auto normalize = [&](bool centred) {
    return Match{Normalize{-axes, static_cast<float>(epsilon), centred}, constants};
  };
  if (!std::isfinite(static_cast<float>(epsilon))) return {};
  if (is(x, mean(square(x)))) return normalize(false);
  const Formula offset = x - mean(x);
  const Formula variance = mean(square(offset));
  if (is(offset, variance)) return normalize(true);
  // Those who compute the variance in one pass keep it from being negative.
  const double infinity = std::numeric_limits<double>::infinity();
  if (is(offset, clamp(variance, 0, infinity))) return normalize(true);
  return {};
}

std::optional<Match> match(const Reading& reading) {
  const Formula x = Formula::input();
  const Formula& f = reading.formula;
  if (reading.reduced_axes == 0) return match_activations(f, x);
  const Formula weight = exp(x - max(x));
  if (reading.reduced_axes == 1 && f == weight / (mean(weight) * reading.reduced_elements)) {
    return Match{Softmax{}};
  }
  if (reading.sums_open_axes) return {};
  return match_normalizations(f, x, reading.reduced_axes);
}

}  // namespace
}  // namespace formulas

void recognize_formulas(ir::Editor& editor) {
  // From the end, so that a formula is found before any that is a part of it.
  editor.for_each_node_backwards([&](const ir::Node& node) {
    for (const formulas::Region& region : formulas::regions_ending_in(node, editor)) {
      std::optional<formulas::Match> found =
          formulas::match(formulas::read(region, editor.graph()));
      if (!found) continue;
      found->constants.insert(found->constants.begin(), region.input);
      return editor.replace(node, found->op, std::move(found->constants));
    }
  });
}

}  // namespace junco::passes
