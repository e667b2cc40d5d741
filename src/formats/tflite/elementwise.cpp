#include "core/dtype.hpp"
#include "formats/tflite/operation.hpp"

namespace junco::formats::tflite {
namespace {

Results unary(const Operation& op, const Activation& function) {
  const Unary node{function.kind, function.alpha, function.beta, op.output_encoding()};
  return {op.add(node, op.inputs)};
}

template <UnaryKind kind>
Results function(const Operation& op) {
  return unary(op, {kind});
}

template <int low, int high>
Results clamp(const Operation& op) {
  return unary(op, Activation::clamp(low, high));
}

Results relu(const Operation& op) { return unary(op, Activation::relu()); }

Results leaky_relu(const Operation& op) {
  return unary(op, {UnaryKind::leaky_relu, op.options<schema::LeakyReluOptions>().alpha()});
}

Results elu(const Operation& op) { return unary(op, {UnaryKind::elu, 1}); }

Results gelu(const Operation& op) {
  const auto* options = op.find_options<schema::GeluOptions>();
  check<Unsupported>(!options || !options->approximate(),
                     "the tanh approximation is not supported");
  return unary(op, {UnaryKind::gelu});
}

bool is_plain_integer(const TensorType& type) {
  return is_integer(type.dtype) && !type.quantization;
}

Results absolute(const Operation& op) {
  if (!is_plain_integer(op.type(0))) return unary(op, {UnaryKind::abs});
  const ir::ValueId zero = op.graph.add_constant(Tensor(TensorType{op.type(0).dtype}));
  const ir::ValueId negated = op.add(Binary{BinaryKind::subtract}, {zero, op.input(0)});
  return {op.add(Binary{BinaryKind::maximum}, {op.input(0), negated})};
}

Results square(const Operation& op) {
  if (!is_plain_integer(op.type(0))) return unary(op, {UnaryKind::square});
  return {op.add(Multiply{}, {op.input(0), op.input(0)})};
}

template <BinaryKind kind>
Results binary(const Operation& op) {
  return {op.add(Binary{.kind = kind, .output = op.output_encoding()}, op.inputs)};
}

/// Completes `node` with the result's encoding and the activation that `Options` may hold.
template <class Options, class Node>
Results arithmetic(const Operation& op, Node node) {
  const Options* options = op.find_options<Options>();
  const Activation activation = options ? activation_of(options->activation()) : Activation{};
  node.output = op.output_encoding();
  if (is_plain_integer(op.outputs[0])) {
    return {activate(op, activation, op.add(node, op.inputs))};
  }
  node.activation = activation;
  return {op.add(node, op.inputs)};
}

Results add(const Operation& op) {
  return arithmetic<schema::AddOptions>(op, Binary{BinaryKind::add});
}

Results subtract(const Operation& op) {
  return arithmetic<schema::SubOptions>(op, Binary{BinaryKind::subtract});
}

Results multiply(const Operation& op) { return arithmetic<schema::MulOptions>(op, Multiply{}); }

Results divide(const Operation& op) {
  return arithmetic<schema::DivOptions>(op, Binary{BinaryKind::divide});
}

Results cast(const Operation& op) {
  return {op.add(Cast{op.outputs[0].dtype}, {op.with_quantization(op.input(0), {})})};
}

Results quantize(const Operation& op) {
  return {op.add(Quantize{op.outputs[0].encoding()}, op.inputs)};
}

Results dequantize(const Operation& op) {
  if (is_float(op.type(0).dtype)) return cast(op);
  return {op.add(Dequantize{op.outputs[0].dtype}, op.inputs)};
}

using enum schema::Builtin;

constexpr Converter converters[] = {
    {RELU, relu},
    {RELU6, clamp<0, 6>},
    {RELU_N1_TO_1, clamp<-1, 1>},
    {RELU_0_TO_1, clamp<0, 1>},
    {LEAKY_RELU, leaky_relu},
    {LOGISTIC, function<UnaryKind::sigmoid>},
    {TANH, function<UnaryKind::tanh>},
    {HARD_SWISH, function<UnaryKind::hard_swish>},
    {ELU, elu},
    {GELU, gelu},
    {ABS, absolute},
    {SQUARE, square},
    {SQRT, function<UnaryKind::sqrt>},
    {ADD, add, 2},
    {SUB, subtract, 2},
    {MUL, multiply, 2},
    {DIV, divide, 2},
    {SQUARED_DIFFERENCE, binary<BinaryKind::squared_difference>, 2},
    {MAXIMUM, binary<BinaryKind::maximum>, 2},
    {MINIMUM, binary<BinaryKind::minimum>, 2},
    {PRELU, binary<BinaryKind::prelu>, 2},
    {CAST, cast},
    {QUANTIZE, quantize},
    {DEQUANTIZE, dequantize},
    {DENSIFY, [](const Operation& op) { return op.inputs; }},  // constants are read as dense
};

}  // namespace

std::span<const Converter> elementwise_converters() { return converters; }

}  // namespace junco::formats::tflite
