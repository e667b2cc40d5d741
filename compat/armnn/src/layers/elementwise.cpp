#include <algorithm>
#include <cmath>

#include "armnn/src/layers/layers.hpp"

namespace armnn::detail {
namespace {

using junco::BinaryKind;
using junco::Unary;
using junco::UnaryKind;

Results unary(const Call& call, Unary function) {
  Term x = call.alike(1)[0];
  const bool is_signed = x.dtype() == DType::i32 || x.dtype() == DType::i64;
  const bool is_exact = function.kind == UnaryKind::abs || function.kind == UnaryKind::negate ||
                        function.kind == UnaryKind::clamp || function.kind == UnaryKind::square;
  if (x.dtype() == DType::boolean || (is_signed && !is_exact)) x = x.real();
  function.output = call.output_for(x);
  return {x.then(function)};
}

Results activation(const Call& call) {
  const auto& descriptor = call.descriptor<ActivationDescriptor>();
  const float a = descriptor.m_A;
  const float b = descriptor.m_B;
  const Unary tanh =
      a == 1 && b == 1 ? Unary{UnaryKind::tanh} : Unary{UnaryKind::scaled_tanh, a, b};
  return unary(call, choose<Unary>(descriptor.m_Function, {{UnaryKind::sigmoid},
                                                           tanh,
                                                           {UnaryKind::linear, a, b},
                                                           {UnaryKind::clamp, 0, INFINITY},
                                                           {UnaryKind::clamp, std::min(a, b), a},
                                                           {UnaryKind::softplus},
                                                           {UnaryKind::leaky_relu, a},
                                                           {UnaryKind::abs},
                                                           {UnaryKind::sqrt},
                                                           {UnaryKind::square},
                                                           {UnaryKind::elu, a},
                                                           {UnaryKind::hard_swish},
                                                           {UnaryKind::gelu}}));
}

Term boolean(const Call& call, std::size_t index) {
  require(call[index].dtype() == DType::boolean, "input {} must be Boolean, and is {}", index,
          to_string(call[index].type()));
  return call[index];
}

Results elementwise_unary(const Call& call) {
  using enum UnaryKind;
  const UnaryKind kind = choose(call.descriptor<ElementwiseUnaryDescriptor>().m_Operation,
                                {abs, exp, sqrt, rsqrt, negate, bit_not, log, sin, ceil});
  if (kind == bit_not) return {boolean(call, 0).then(kind)};
  return unary(call, {kind});
}

Results binary(const Call& call, BinaryKind kind) {
  const Results x = call.alike(2);
  return {x[0].then(junco::Binary{.kind = kind, .output = call.output_for(x[0])}, {x[1]})};
}

template <BinaryKind kind>
Results binary(const Call& call) {
  return binary(call, kind);
}

Results multiplication(const Call& call) {
  const Results x = call.alike(2);
  return {x[0].then(junco::Multiply{.output = call.output_for(x[0])}, {x[1]})};
}

Results elementwise_binary(const Call& call) {
  using enum BinaryKind;
  return choose(call.descriptor<ElementwiseBinaryDescriptor>().m_Operation,
                {&binary<add>, &binary<divide>, &binary<maximum>, &binary<minimum>, &multiplication,
                 &binary<subtract>, &binary<squared_difference>, &binary<power>,
                 &binary<floor_divide>})(call);
}

Results comparison(const Call& call) {
  using enum junco::Comparison;
  const junco::Compare compare = {
      choose(call.descriptor<ComparisonDescriptor>().m_Operation,
             {equal, greater, greater_equal, less, less_equal, not_equal})};
  if (call[0].dtype() == call[1].dtype()) return {call[0].then(compare, {call[1]})};
  return {call[0].real().then(compare, {call[1].real()})};
}

Results logical_binary(const Call& call) {
  const BinaryKind kind = choose(call.descriptor<LogicalBinaryDescriptor>().m_Operation,
                                 {BinaryKind::bit_and, BinaryKind::bit_or});
  return {boolean(call, 0).with(kind, boolean(call, 1))};
}

Results floor(const Call& call) { return unary(call, {UnaryKind::floor}); }

/// Of stored values: scales and offsets play no part. Fractions are dropped.
Results cast(const Call& call) {
  const Term x = turned(call[0], call.operand_infos[0]).then(junco::Reinterpret{{call[0].dtype()}});
  const junco::Encoding to = call.encoding();
  if (!to.quantization) return {x.as(to)};
  const Term whole = junco::compat::is_float(x.dtype()) ? x.cast(DType::i32) : x;
  const Term stored = whole.as({to.dtype, {1, 0}}).then(junco::Reinterpret{to});
  return {turned(stored, call.outputs[0].value_or(call.operand_infos[0]))};
}

/// For the layers that are done once the result has the output's encoding.
Results pass_on(const Call& call) { return {call[0]}; }

Results dequantize(const Call& call) { return {call.outputs[0] ? call[0] : call[0].real()}; }

/// Arm NN never reads the shape tensor, so that counts only where the output has no shape.
Results fill(const Call& call) {
  const Term extents = call.shape().is_static()
                           ? Term::list(call[0].emitter(), junco::compat::ints_of(call.shape()))
                           : call.extents();
  const Term value(extents.emitter(),
                   junco::Tensor::of<float>({}, {call.descriptor<FillDescriptor>().m_Value}));
  return {
      (call.outputs[0] ? value.as(call.encoding()) : value).then(junco::Broadcast{}, {extents})};
}

constexpr Rule elementwise_table[] = {
    {LayerType::Activation, activation},
    {LayerType::Addition, binary<BinaryKind::add>},
    {LayerType::Cast, cast},
    {LayerType::Comparison, comparison},
    {LayerType::Constant, pass_on, "f", true},
    {LayerType::Dequantize, dequantize},
    {LayerType::Division, binary<BinaryKind::divide>},
    {LayerType::ElementwiseBinary, elementwise_binary},
    {LayerType::ElementwiseUnary, elementwise_unary, "b"},
    {LayerType::Fill, fill, "i"},
    {LayerType::Floor, floor},
    {LayerType::LogicalBinary, logical_binary, "b"},
    {LayerType::Maximum, binary<BinaryKind::maximum>},
    {LayerType::Minimum, binary<BinaryKind::minimum>},
    {LayerType::Multiplication, multiplication},
    {LayerType::Prelu, binary<BinaryKind::prelu>},
    {LayerType::Quantize, pass_on},
    {LayerType::Subtraction, binary<BinaryKind::subtract>},
};

}  // namespace

std::span<const Rule> elementwise_rules() { return elementwise_table; }

}  // namespace armnn::detail
