#include <cmath>
#include <limits>

#include "core/check.hpp"
#include "core/dtype.hpp"
#include "formats/formulas.hpp"
#include "formats/onnx/operation.hpp"
#include "ops/support/elements.hpp"

namespace junco::formats::onnx {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

template <UnaryKind kind>
Results function(const Operation& op) {
  return {op[0].then(kind)};
}

Results error_function(const Operation& op) {
  if (is_float(op.type(0).dtype)) return function<UnaryKind::erf>(op);
  return {as_real(op[0]).then(UnaryKind::erf).cast(op.type(0).dtype)};
}

Results logical_not(const Operation& op) {
  check(op.type(0).dtype == DType::boolean, "input must be bool, not {}", op.type(0).dtype);
  return {~op[0]};
}

Results is_nan(const Operation& op) { return {op[0].is(Comparison::not_equal, op[0])}; }

Results is_infinite(const Operation& op) {
  check(is_float(op.type(0).dtype), "input must be float, not {}", op.type(0).dtype);
  const bool positive = op.integer("detect_positive").value_or(1) != 0;
  const bool negative = op.integer("detect_negative").value_or(1) != 0;
  if (positive && negative) return {op[0].then(UnaryKind::abs) == infinity};
  return {positive ? op[0] == infinity : negative ? op[0] == -infinity : op[0] > infinity};
}

Results relu(const Operation& op) { return {op[0].then(UnaryKind::clamp, 0, infinity)}; }

Results leaky_relu(const Operation& op) {
  return {op[0].then(UnaryKind::leaky_relu, op.real("alpha").value_or(0.01F))};
}

Results thresholded_relu(const Operation& op) {
  return {(op[0] > op.real("alpha").value_or(1)).select(op[0], op[0].like(0))};
}

Results elu(const Operation& op) {
  return {op[0].then(UnaryKind::elu, op.real("alpha").value_or(1))};
}

Results selu(const Operation& op) {
  const Term x = op[0].then(UnaryKind::elu, op.real("alpha").value_or(1.67326319F));
  return {x.then(UnaryKind::linear, op.real("gamma").value_or(1.05070102F))};
}

Results celu(const Operation& op) {
  const float alpha = op.real("alpha").value_or(1);
  if (alpha == 1) return elu(op);
  check(alpha != 0, "alpha must not be 0");
  const Term x = op[0];
  return {(x < 0).select((x / alpha).then(UnaryKind::expm1) * alpha, x)};
}

Results hard_sigmoid(const Operation& op) {
  return {op[0].then(UnaryKind::hard_sigmoid, op.real("alpha").value_or(0.2F),
                     op.real("beta").value_or(0.5F))};
}

Results mish(const Operation& op) {
  return {op[0] * op[0].then(UnaryKind::softplus).then(UnaryKind::tanh)};
}

Results softsign(const Operation& op) { return {op[0] / (op[0].then(UnaryKind::abs) + 1)}; }

Results shrink(const Operation& op) {
  const Term x = as_real(op[0]);
  const float bias = op.real("bias").value_or(0);
  const float bound = op.real("lambd").value_or(0.5F);
  const Term upper = (x > bound).select(x - bias, x.like(0));
  return {(x < -bound).select(x + bias, upper).cast(op.type(0).dtype)};
}

Term swish_of(const Operation& op) {
  return op[0].then(UnaryKind::swish, op.real("alpha").value_or(1));
}

Term gelu_of(const Operation& op) {
  const std::string_view form = op.text("approximate").value_or("none");
  check(form == "none" || form == "tanh", R"(approximate must be "none" or "tanh", not "{}")",
        form);
  return op[0].then(form == "tanh" ? UnaryKind::gelu_tanh : UnaryKind::gelu);
}

/// With a second operand, it is the gate of a linear unit.
template <Term (*gate)(const Operation&)>
Results gated(const Operation& op) {
  return {op.has(1) ? gate(op) * op[1] : gate(op)};
}

/// The second operand is a bias, if there is one.
template <UnaryKind kind>
Results biased(const Operation& op) {
  return {(op.has(1) ? op[0] + op[1] : op[0]).then(kind)};
}

Results quick_gelu(const Operation& op) {
  return {op[0].then(UnaryKind::swish, op.real("alpha").value_or(1.702F))};
}

/// A bound that is left out, or is a constant that a float holds exactly.
std::optional<float> known_bound(const Operation& op, std::size_t index, float unbounded) {
  if (!op.has(index)) return unbounded;
  op.check_same_dtype(0, index);
  const Tensor* bound = op[index].constant();
  if (bound == nullptr) return {};
  check(bound->elements() == 1, "operand {} must be one number, not {}", index, bound->type());
  const double value = ops::load<double>(*bound)[0];
  const bool is_exact = is_float(bound->dtype()) || std::abs(value) < 0x1p53;
  const auto narrow = static_cast<float>(value);
  return is_exact && narrow == value ? std::optional(narrow) : std::nullopt;
}

/// Where the bounds cross, the upper one wins.
Term clamped(const Term& x, float low, float high) {
  return x.then(UnaryKind::clamp, std::min(low, high), high);
}

Results clip(const Operation& op) {
  const std::optional<float> low = known_bound(op, 1, -infinity);
  const std::optional<float> high = known_bound(op, 2, infinity);
  if (low && high) return {clamped(op[0], *low, *high)};
  const Term raised = op.has(1) ? op[0].with(BinaryKind::maximum, op[1].reshape({})) : op[0];
  return {op.has(2) ? raised.with(BinaryKind::minimum, op[2].reshape({})) : raised};
}

Results old_clip(const Operation& op) {
  constexpr float largest = std::numeric_limits<float>::max();
  return {clamped(op[0], op.real("min").value_or(-largest), op.real("max").value_or(largest))};
}

bool is_constant_zero(const Operation& op, std::size_t index) {
  const Tensor* value = op.has(index) ? op[index].constant() : nullptr;
  return value != nullptr && value->elements() == 1 && ops::load<double>(*value)[0] == 0;
}

Results dropout(const Operation& op) {
  const bool may_train =
      op.opset < 7 ? op.integer("is_test").value_or(0) == 0 : op.has(2) && !is_constant_zero(op, 2);
  check<Unsupported>(!may_train || is_constant_zero(op, 1), "training mode is not supported");
  if (!op.wants(1)) return {op.input(0)};
  const Term kept = Term::scalar(op, op.opset < 10 ? op.type(0).dtype : DType::boolean, 1);
  return {op.input(0), kept.then(Broadcast{}, {op[0].extents(0)})};
}

constexpr Converter unary_table[] = {
    {"Abs", 1, function<UnaryKind::abs>},
    {"Acos", 7, function<UnaryKind::acos>},
    {"Acosh", 9, function<UnaryKind::acosh>},
    {"Asin", 7, function<UnaryKind::asin>},
    {"Asinh", 9, function<UnaryKind::asinh>},
    {"Atan", 7, function<UnaryKind::atan>},
    {"Atanh", 9, function<UnaryKind::atanh>},
    {"BitwiseNot", 18, function<UnaryKind::bit_not>},
    {"Ceil", 1, function<UnaryKind::ceil>},
    {"Cos", 7, function<UnaryKind::cos>},
    {"Cosh", 9, function<UnaryKind::cosh>},
    {"Exp", 1, function<UnaryKind::exp>},
    {"Expm1", 29, function<UnaryKind::expm1>},
    {"Floor", 1, function<UnaryKind::floor>},
    {"HardSwish", 14, function<UnaryKind::hard_swish>},
    {"Log", 1, function<UnaryKind::log>},
    {"Log1p", 29, function<UnaryKind::log1p>},
    {"Neg", 1, function<UnaryKind::negate>},
    {"Reciprocal", 1, function<UnaryKind::reciprocal>},
    {"Round", 11, function<UnaryKind::round>},
    {"Sigmoid", 1, function<UnaryKind::sigmoid>},
    {"Sign", 9, function<UnaryKind::sign>},
    {"Sin", 7, function<UnaryKind::sin>},
    {"Sinh", 9, function<UnaryKind::sinh>},
    {"Softplus", 1, function<UnaryKind::softplus>},
    {"Sqrt", 1, function<UnaryKind::sqrt>},
    {"Tan", 7, function<UnaryKind::tan>},
    {"Tanh", 1, function<UnaryKind::tanh>},
    {"Erf", 9, error_function},
    {"Not", 1, logical_not},
    {"IsNaN", 9, is_nan},
    {"IsInf", 10, is_infinite, "detect_negative detect_positive"},
    {"Relu", 1, relu},
    {"LeakyRelu", 1, leaky_relu, "alpha"},
    {"ThresholdedRelu", 1, thresholded_relu, "alpha"},
    {"Elu", 1, elu, "alpha"},
    {"Selu", 6, selu, "alpha gamma"},
    {"Celu", 12, celu, "alpha"},
    {"HardSigmoid", 1, hard_sigmoid, "alpha beta"},
    {"Mish", 18, mish},
    {"Softsign", 1, softsign},
    {"Shrink", 9, shrink, "bias lambd"},
    {"Swish", 24, gated<swish_of>, "alpha"},
    {"SwiGLU", 28, gated<swish_of>, "alpha", 2},
    {"Gelu", 20, gated<gelu_of>, "approximate"},
    {"GeGLU", 29, gated<gelu_of>, "approximate", 2},
    {"Clip", 11, clip, "", 1, 3},
    {"Clip", 1, old_clip, "min max"},
    {"Dropout", 12, dropout, "seed", 1, 3, 2},
    {"Dropout", 1, dropout, "ratio is_test", 1, 1, 2},
    {"com.microsoft.Gelu", 1, function<UnaryKind::gelu>},
    {"com.microsoft.BiasGelu", 1, biased<UnaryKind::gelu>, "", 2},
    {"com.microsoft.FastGelu", 1, biased<UnaryKind::gelu_tanh>, "", 1, 2},
    {"com.microsoft.QuickGelu", 1, quick_gelu, "alpha"},
};

}  // namespace

std::span<const Converter> unary_converters() { return unary_table; }

}  // namespace junco::formats::onnx
