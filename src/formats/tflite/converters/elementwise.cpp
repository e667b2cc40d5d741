#include <algorithm>

#include "core/dtype.hpp"
#include "formats/common.hpp"
#include "formats/formulas.hpp"
#include "formats/tflite/converters/encodings.hpp"
#include "formats/tflite/operation.hpp"

namespace junco::formats::tflite {
namespace {

Results unary(const Operation& op, const Activation& function) {
  const Unary node{function.kind, function.alpha, function.beta, op.output_encoding()};
  return {op.add(node, op.real_inputs())};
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
  return unary(op,
               {UnaryKind::leaky_relu, op.options_or_defaults<schema::LeakyReluOptions>().alpha()});
}

Results elu(const Operation& op) { return unary(op, {UnaryKind::elu, 1}); }

Results gelu(const Operation& op) {
  const auto* options = op.find_options<schema::GeluOptions>();
  return unary(op, {options && options->approximate() ? UnaryKind::gelu_tanh : UnaryKind::gelu});
}

bool is_plain_integer(const TensorType& type) {
  return is_integer(type.dtype) && !type.quantization;
}

template <BinaryKind kind>
Results binary(const Operation& op) {
  return {op.add(Binary{.kind = kind, .output = op.output_encoding()}, op.binary_inputs(kind))};
}

/// Completes `node` with the result's encoding and the activation that `Options` may hold.
template <class Options, class Node>
Results arithmetic(const Operation& op, Node node, List<ir::ValueId> operands) {
  const Options* options = op.find_options<Options>();
  const Activation activation = options ? activation_of(options->activation()) : Activation{};
  node.output = op.output_encoding();
  if (is_plain_integer(op.outputs[0])) {
    return {activate(op, activation, op.add(node, operands))};
  }
  node.activation = activation;
  return {op.add(node, operands)};
}

Results add(const Operation& op) {
  return arithmetic<schema::AddOptions>(op, Binary{BinaryKind::add}, op.real_inputs());
}

Results subtract(const Operation& op) {
  return arithmetic<schema::SubOptions>(op, Binary{BinaryKind::subtract}, op.real_inputs());
}

Results multiply(const Operation& op) {
  return arithmetic<schema::MulOptions>(op, Multiply{}, op.real_inputs());
}

Results divide(const Operation& op) {
  return arithmetic<schema::DivOptions>(op, Binary{BinaryKind::divide},
                                        op.binary_inputs(BinaryKind::divide));
}

Results raise(const Operation& op) {
  if (op.has_quantized_input()) return binary<BinaryKind::power>(op);
  return {power(op[0], op[1])};
}

Results add_all(const Operation& op) {
  const std::vector<ir::ValueId> terms = op.real_inputs();
  if (!op.has_quantized_input()) return {fold_operands(op, BinaryKind::add)};
  const auto real = [&](std::size_t i) { return Term(op, terms[i]).then(Dequantize{}); };
  Term total = real(0);
  for (std::size_t i = 1; i < terms.size(); ++i) total = total + real(i);
  return {total.then(Quantize{op.outputs[0].encoding()})};
}

/// The count is clamped to the type's bits. A signed value loses all but its sign at the last one.
Results shift_right(const Operation& op) {
  const auto last_bit = static_cast<float>(8 * size_of(op.type(0).dtype) - 1);
  return {op[0].with(BinaryKind::shift_right, op[1].then(UnaryKind::clamp, 0, last_bit))};
}

template <Comparison kind>
Results compare(const Operation& op) {
  return {op.compute(Compare{kind}, op.real_inputs())};
}

Results select(const Operation& op) { return {op[0].select(stored(op[1]), stored(op[2]))}; }

/// In the older form, a list of conditions chooses among whole rows.
Results select_rows(const Operation& op) {
  const int trailing = op.rank(0) == 1 ? op.rank(1) - 1 : 0;
  return {with_trailing_axes(op[0], trailing).select(stored(op[1]), stored(op[2]))};
}

Results zeros_like(const Operation& op) {
  const Term zero = op[0].like(op.outputs[0].quantization.zero_point());
  return {zero.then(Broadcast{}, {op[0].extents(0)})};
}

Results bucketize(const Operation& op) {
  std::vector<float> boundaries;
  if (const auto* listed = op.options_or_defaults<schema::BucketizeOptions>().boundaries()) {
    boundaries.assign(listed->begin(), listed->end());
  }
  check(std::ranges::is_sorted(boundaries), "the boundaries must be sorted");
  const Term x = as_real(op[0]).unsqueeze({-1});
  const Term is_passed = ~(x < Term(op, list_of(boundaries)).cast(x.dtype()));
  return {is_passed.cast(DType::i32).reduce(ReduceKind::sum, {-1})};
}

using enum schema::Builtin;

constexpr Converter elementwise_table[] = {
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
    {ABS, function<UnaryKind::abs>},
    {SIGN, function<UnaryKind::sign>},
    {FLOOR, function<UnaryKind::floor>},
    {CEIL, function<UnaryKind::ceil>},
    {ROUND, function<UnaryKind::round>},
    {EXP, function<UnaryKind::exp>},
    {LOG, function<UnaryKind::log>},
    {SIN, function<UnaryKind::sin>},
    {COS, function<UnaryKind::cos>},
    {SQUARE, function<UnaryKind::square>},
    {RSQRT, function<UnaryKind::rsqrt>},
    {NEG, function<UnaryKind::negate>},
    {SQRT, function<UnaryKind::sqrt>},
    {ADD, add, 2},
    {SUB, subtract, 2},
    {MUL, multiply, 2},
    {DIV, divide, 2},
    {SQUARED_DIFFERENCE, binary<BinaryKind::squared_difference>, 2},
    {MAXIMUM, binary<BinaryKind::maximum>, 2},
    {MINIMUM, binary<BinaryKind::minimum>, 2},
    {PRELU, binary<BinaryKind::prelu>, 2},
    {FLOOR_DIV, binary<BinaryKind::floor_divide>, 2},
    {FLOOR_MOD, binary<BinaryKind::modulo>, 2},
    {ATAN2, binary<BinaryKind::atan2>, 2},
    {BITWISE_XOR, binary<BinaryKind::bit_xor>, 2},
    {LOGICAL_AND, binary<BinaryKind::bit_and>, 2},
    {LOGICAL_OR, binary<BinaryKind::bit_or>, 2},
    {LOGICAL_NOT, function<UnaryKind::bit_not>},
    {RIGHT_SHIFT, shift_right, 2},
    {POW, raise, 2},
    {ADD_N, add_all, 1, any_number},
    {EQUAL, compare<Comparison::equal>, 2},
    {NOT_EQUAL, compare<Comparison::not_equal>, 2},
    {LESS, compare<Comparison::less>, 2},
    {LESS_EQUAL, compare<Comparison::less_equal>, 2},
    {GREATER, compare<Comparison::greater>, 2},
    {GREATER_EQUAL, compare<Comparison::greater_equal>, 2},
    {SELECT, select_rows, 3},
    {SELECT_V2, select, 3},
    {ZEROS_LIKE, zeros_like},
    {BUCKETIZE, bucketize},
    {CAST, cast},
    {BITCAST, bit_cast},
    {FAKE_QUANT, fake_quantize},
    {QUANTIZE, quantize},
    {DEQUANTIZE, dequantize},
    {DENSIFY, [](const Operation& op) { return op.inputs; }},  // constants are read as dense
};

}  // namespace

std::span<const Converter> elementwise_converters() { return elementwise_table; }

}  // namespace junco::formats::tflite
