#include "formats/tflite/converters/recurrent/recurrent.hpp"

#include "core/dtype.hpp"
#include "formats/common.hpp"
#include "formats/tflite/converters/recurrent/fixed_point.hpp"
#include "ops/recurrent.hpp"

namespace junco::formats::tflite {
namespace {

namespace place = ops::recurrent;

constexpr std::size_t nowhere = 1000;

/// Swaps the first two axes, unless time comes first.
Term in_time_order(const Term& x, bool is_time_major) {
  check(x.rank() == 3, "a sequence must have rank 3, not shape {}", x.type().shape);
  return is_time_major ? x : x.transpose({1, 0, 2});
}

/// One direction's input [T, N, I], with that of any auxiliary weights after it in each row.
struct GateSource {
  Term x;
  std::size_t auxiliary_weights = nowhere;
  bool reverse = false;
};

Term input_weights(const Operation& op, std::size_t own, std::size_t auxiliary) {
  if (auxiliary >= nowhere) return real_weights(op, own);
  return concat({real_weights(op, own), real_weights(op, auxiliary)}, 1);
}

/// A list is the diagonal of the matrix.
Term hidden_weights(const Operation& op, std::size_t index) {
  const Term weights = real_weights(op, index);
  if (weights.rank() != 1) return weights;
  const Term places = count_to(weights.extent(0));
  return (places.unsqueeze({1}) == places).select(weights, weights.like(0));
}

template <class Options>
Term float_lstm(const Operation& op, const Options& options, const GateSource& source,
                const LstmPlaces& at) {
  // Joins the gates in Recurrent's order. 1 - sigmoid(z) is sigmoid(-z), so a missing input gate is
  // the forget gate, negated.
  const bool is_coupled = !op.has(at.input_weights(input_gate));
  const auto joined = [&](const auto& part, std::size_t count = 4, bool negates = true) {
    std::vector<Term> parts = {part(is_coupled ? forget_gate : input_gate), part(output_gate),
                               part(forget_gate)};
    if (is_coupled && negates) parts[0] = parts[0] * -1;
    if (count == 4) parts.push_back(part(cell_gate));
    return concat(parts);
  };
  std::vector<ir::ValueId> operands(place::operand_count, ir::no_value);
  operands[place::x] = source.x;
  operands[place::input_weights] = joined([&](Gate gate) {
    return input_weights(op, at.input_weights(gate), source.auxiliary_weights + gate);
  });
  operands[place::hidden_weights] =
      joined([&](Gate gate) { return hidden_weights(op, at.hidden_weights(gate)); });
  operands[place::input_bias] = joined([&](Gate gate) { return op[at.bias(gate)]; });
  operands[place::hidden] = state_rows(op[at.hidden], source.x);
  operands[place::cell] = state_rows(op[at.cell()], source.x);
  if (op.has(at.peephole(output_gate))) {
    operands[place::peepholes] =
        joined([&](Gate gate) { return real_weights(op, at.peephole(gate)); }, 3);
  }
  if (op.has(at.projection())) operands[place::projection] = real_weights(op, at.projection());
  operands[place::projection_bias] = op.input(at.projection_bias());
  if (op.has(at.norm(forget_gate))) {
    operands[place::norm_scales] = joined([&](Gate gate) { return op[at.norm(gate)]; }, 4, false);
  }

  const Activation function = activation_of(options.activation());
  const Results results = op.add_all(Recurrent{.reverse = source.reverse,
                                               .candidate = function,
                                               .cell_output = function,
                                               .cell_clip = options.cell_clip(),
                                               .projection_clip = options.proj_clip()},
                                     operands);
  keep_state(op, at.hidden, {op, results[1]});
  keep_state(op, at.cell(), {op, results[2]});
  return {op, results[0]};
}

template <class Options>
Term forward_lstm(const Operation& op, const Options& options, const Term& x) {
  if (is_float(x.dtype())) return float_lstm(op, options, {x}, {});
  return integer_lstm(op, x, options.cell_clip(), options.proj_clip());
}

Results lstm(const Operation& op) {
  const auto& options = op.options<schema::LSTMOptions>();
  check<Unsupported>(options.kernel_type() == 0 || options.kernel_type() == 1,
                     "kernel type {} is not supported", options.kernel_type());
  const bool is_basic = options.kernel_type() == 1;
  check_count("results", op.outputs.size(), is_basic ? 4 : 1, is_basic ? 4 : 1);
  if (is_basic) return basic_lstm(op);
  return {forward_lstm(op, options, op[0].unsqueeze({0})).squeeze({0})};
}

Results sequence_lstm(const Operation& op) {
  const auto& options = op.options_or_defaults<schema::UnidirectionalSequenceLSTMOptions>();
  const Term y = forward_lstm(op, options, in_time_order(op[0], options.time_major()));
  return {in_time_order(y, options.time_major())};
}

/// The operands from `first` on are the input weights, the hidden weights, the bias and the state.
Term float_rnn(const Operation& op, schema::Activation activation, const GateSource& source,
               std::size_t first) {
  const Recurrent layer{
      .cell = Cell::rnn, .reverse = source.reverse, .candidate = activation_of(activation)};
  const Results results =
      op.add_all(layer, {source.x, input_weights(op, first, source.auxiliary_weights),
                         real_weights(op, first + 1), op.input(first + 2), ir::no_value,
                         ir::no_value, state_rows(op[first + 3], source.x)});
  keep_state(op, first + 3, {op, results[1]});
  return {op, results[0]};
}

Results rnn(const Operation& op) {
  const auto* options = op.find_options<schema::RNNOptions>();
  const auto activation = options ? options->activation() : schema::Activation::NONE;
  return {float_rnn(op, activation, {op[0].unsqueeze({0})}, 1).squeeze({0})};
}

Results sequence_rnn(const Operation& op) {
  const auto& options = op.options_or_defaults<schema::SequenceRNNOptions>();
  const Term x = in_time_order(op[0], options.time_major());
  return {in_time_order(float_rnn(op, options.activation(), {x}, 1), options.time_major())};
}

/// The auxiliary input is followed by `gates` weights for each direction. Without those, it is the
/// backward direction's input.
template <class Options, class Layer>
Results both_ways(const Operation& op, const Options& options, std::size_t auxiliary,
                  std::size_t gates, const Layer& layer) {
  const int results = options.merge_outputs() ? 1 : 2;
  check_count("results", op.outputs.size(), results, results);
  const auto ordered = [&](const Term& x) { return in_time_order(x, options.time_major()); };
  GateSource forward{ordered(op[0])};
  GateSource backward{.x = forward.x, .reverse = true};
  if (op.has(auxiliary + gates)) {
    forward = {concat({forward.x, ordered(op[auxiliary])}, 2), auxiliary + 1};
    backward = {forward.x, auxiliary + 1 + gates, true};
  } else if (op.has(auxiliary)) {
    backward.x = ordered(op[auxiliary]);
  }
  const std::vector<Term> parts = {ordered(layer(forward)), ordered(layer(backward))};
  return options.merge_outputs() ? Results{concat(parts, 2)} : Results{parts[0], parts[1]};
}

Results bidirectional_lstm(const Operation& op) {
  const auto& options = op.options_or_defaults<schema::BidirectionalSequenceLSTMOptions>();
  return both_ways(op, options, 39, 4, [&](const GateSource& source) {
    return float_lstm(op, options, source,
                      source.reverse ? LstmPlaces{18, 37, nowhere} : LstmPlaces{1, 35, nowhere});
  });
}

Results bidirectional_rnn(const Operation& op) {
  const auto& options = op.options_or_defaults<schema::BidirectionalSequenceRNNOptions>();
  return both_ways(op, options, 9, 1, [&](const GateSource& source) {
    return float_rnn(op, options.activation(), source, source.reverse ? 5 : 1);
  });
}

using enum schema::Builtin;

constexpr Converter recurrent_table[] = {
    {LSTM, lstm, 1, 24, any_number},
    {UNIDIRECTIONAL_SEQUENCE_LSTM, sequence_lstm, 1, 24},
    {BIDIRECTIONAL_SEQUENCE_LSTM, bidirectional_lstm, 1, 48, any_number},
    {RNN, rnn, 5},
    {UNIDIRECTIONAL_SEQUENCE_RNN, sequence_rnn, 5},
    {BIDIRECTIONAL_SEQUENCE_RNN, bidirectional_rnn, 9, 12, any_number},
    {SVDF, svdf, 3, 5},
};

}  // namespace

Term real_weights(const Operation& op, std::size_t index) {
  const Term weights = op[index];
  const Quantization quantization = weights.type().quantization;
  if (!quantization) return weights;
  if (weights.dtype() != DType::u8) return weights.then(Dequantize{});
  // Early converters stored signed weights under the type uint8.
  const Encoding signed_bytes{DType::i8,
                              {quantization_of("weights", weights, DType::u8).scale(), 0}};
  return weights.then(Reinterpret{signed_bytes}).then(Dequantize{});
}

Term state_rows(const Term& variable, const Term& x) {
  if (variable.rank() == 2) return stored(variable);
  return stored(variable).reshape_to({x.extent(1), Term::list(x.emitter(), {-1})});
}

void keep_state(const Operation& op, std::size_t index, const Term& next) {
  op.assign(index, next.cast(op.type(index).dtype));
}

std::span<const Converter> recurrent_converters() { return recurrent_table; }

}  // namespace junco::formats::tflite
