#include "arm_compute/detail/recurrent.h"

#include "arm_compute/src/operands.hpp"
#include "common/src/lstm.hpp"

namespace arm_compute::detail {
namespace {

using DataTypes = std::initializer_list<DataType>;

/// Reads a matrix once, unless it is marked as changing.
Term recurrent_matrix(Builder& builder, In matrix, const std::string& role, DataTypes types) {
  require_type_among(builder, matrix, role, types);
  const Term stored = builder.weights(matrix, role, exactly(2));
  return with_meaning(stored, builder.info(matrix, role));
}

/// Reads an S32 list once.
Term constant_bias(Builder& builder, In bias, const std::string& role) {
  require_type_among(builder, bias, role, {DataType::S32});
  return builder.weights(bias, role, exactly(1));
}

std::string gate_role(const char* what, Gate gate) {
  constexpr PerGate<const char*> names = {{"input", "output", "forget", "cell"}};
  return fmt::format("{} of the {} gate", what, names[gate]);
}

/// The tensors that every gate has.
struct GateOperands {
  PerGate<Operand> input_weights;
  PerGate<Operand> hidden_weights;
  PerGate<Operand> biases;
};

void read_gate_matrices(Builder& builder, const GateOperands& operands, DataTypes types,
                        Lstm& lstm) {
  for (const Gate gate : all_gates) {
    if (!lstm.has(gate)) continue;
    lstm.input_weights[gate] = recurrent_matrix(builder, operands.input_weights[gate],
                                                gate_role("input weights", gate), types);
    lstm.hidden_weights[gate] = recurrent_matrix(builder, operands.hidden_weights[gate],
                                                 gate_role("recurrent weights", gate), types);
  }
}

/// All but the projection's bias. Each run reads the biases and the other lists.
Lstm read_lstm(Builder& builder, const GateOperands& operands, const LstmOptions& options,
               DataTypes matrix_types, DataType bias_type, DataType list_type) {
  Lstm lstm = {options.is_coupled, options.has_peepholes, options.has_projection,
               options.has_norms};
  read_gate_matrices(builder, operands, matrix_types, lstm);
  for (const Gate gate : all_gates) {
    if (!lstm.has(gate)) continue;
    const auto list = [&](const PerGate<Operand>& lists, const char* what, DataType type) {
      return typed_input(builder, lists[gate], gate_role(what, gate), 1, {type});
    };
    lstm.biases[gate] = list(operands.biases, "bias", bias_type);
    if (lstm.has_peephole(gate)) {
      lstm.peepholes[gate] = list({options.peepholes}, "cell weights", list_type);
    }
    if (lstm.has_norms) {
      lstm.norm_scales[gate] = list({options.norm_scales}, "norm weights", list_type);
    }
  }
  if (lstm.has_projection) {
    lstm.projection = recurrent_matrix(builder, options.projection, "projection", matrix_types);
  }
  return lstm;
}

}  // namespace

void build_RNNLayer(Builder& builder, In input, In weights, In recurrent, In bias, Out state,
                    Out output, const ActivationLayerInfo& activation) {
  const Term x = typed_input(builder, input, "input", 2, {DataType::F32, DataType::F16});
  const DataType type = builder.info(input, "input").data_type();
  const Term from_input = recurrent_matrix(builder, weights, "weights", {type});
  const Term from_state = recurrent_matrix(builder, recurrent, "recurrent weights", {type});
  const Term shifts = typed_input(builder, bias, "bias", 1, {type});
  const Term before = typed_input(builder, state, "state", 2, {type});
  const std::int64_t units = from_input.known_extent(0);
  require(from_state.known_shape() == Shape{units, units} && shifts.known_extent(0) == units &&
              before.known_shape() == Shape{x.known_extent(0), units},
          "the recurrent weights, the bias and the state must be ({0},{0}), ({0}) and ({0},{1})",
          units, x.known_extent(0));

  const Term sums = x.real().then(MatMul{.transpose_b = true}, {from_input.real()}) +
                    before.real().then(MatMul{}, {from_state.real()});
  const Term next = activated(sums + shifts.real(), activation);
  write_like(builder, state, next, x.encoding(), "next state");
  write_like(builder, output, next, x.encoding());
}

void build_LSTMLayer(Builder& builder, In input, In input_to_forget, In input_to_cell,
                     In input_to_output, In hidden_to_forget, In hidden_to_cell,
                     In hidden_to_output, In forget_bias, In cell_bias, In output_bias, In hidden,
                     In cell, Out scratch, Out next_hidden, Out next_cell, Out output,
                     const LstmOptions& options, const ActivationLayerInfo& activation,
                     float cell_clip, float projection_clip) {
  const Term x = typed_input(builder, input, "input", 2, {DataType::F32, DataType::F16});
  const DataType type = builder.info(input, "input").data_type();
  const GateOperands operands = {
      {{options.input_weights, input_to_output, input_to_forget, input_to_cell}},
      {{options.hidden_weights, hidden_to_output, hidden_to_forget, hidden_to_cell}},
      {{options.bias, output_bias, forget_bias, cell_bias}}};
  Lstm lstm = read_lstm(builder, operands, options, {type}, type, type);
  if (lstm.has_projection && options.projection_bias) {
    lstm.projection_bias =
        typed_input(builder, options.projection_bias, "projection bias", 1, {type});
  }
  lstm.activation = activation.enabled() ? unary_of(activation) : Unary{};
  lstm.cell_clip = cell_clip;
  lstm.projection_clip = projection_clip;
  const Term hidden_before = typed_input(builder, hidden, "output state", 2, {type});
  const Term cell_before = typed_input(builder, cell, "cell state", 2, {type});

  const LstmStep next = float_lstm_step(lstm, x, hidden_before, cell_before);
  std::vector<Term> parts = {next.cell, next.gates[Gate::forget], next.gates[Gate::output]};
  if (!lstm.is_coupled) parts.insert(parts.begin(), next.gates[Gate::input]);
  write_like(builder, scratch, compose::concat(parts, 1), x.encoding(), "scratch");
  write_like(builder, next_hidden, next.hidden, x.encoding(), "next output state");
  write_like(builder, next_cell, next.cell, x.encoding(), "next cell state");
  write_like(builder, output, next.hidden, x.encoding());
}

void build_QLSTMLayer(Builder& builder, In input, In input_to_forget, In input_to_cell,
                      In input_to_output, In hidden_to_forget, In hidden_to_cell,
                      In hidden_to_output, In forget_bias, In cell_bias, In output_bias, In cell,
                      In hidden, Out next_cell, Out next_hidden, Out output,
                      const LstmOptions& options) {
  builder.fix_quantization();
  const Term x = typed_input(builder, input, "input", 2, {DataType::QASYMM8_SIGNED});
  const GateOperands operands = {
      {{options.input_weights, input_to_output, input_to_forget, input_to_cell}},
      {{options.hidden_weights, hidden_to_output, hidden_to_forget, hidden_to_cell}},
      {{options.bias, output_bias, forget_bias, cell_bias}}};
  Lstm lstm = read_lstm(builder, operands, options, {DataType::QSYMM8, DataType::QASYMM8_SIGNED},
                        DataType::S32, DataType::QSYMM16);
  if (lstm.has_projection && options.projection_bias) {
    lstm.projection_bias = constant_bias(builder, options.projection_bias, "projection bias");
  }
  lstm.cell_clip = options.cell_clip;
  lstm.projection_clip = options.projection_clip;
  const QlstmScales scales = {
      {options.sum_scales}, options.hidden_scale, options.hidden_zero_point};
  require(scales.hidden > 0, "set_hidden_state_params must give a positive scale");
  for (const Gate gate : all_gates) {
    require(!lstm.has(gate) || scales.sums[gate] > 0,
            "set_matmul_scale_params must give a positive {}", gate_role("scale", gate));
  }
  const Term hidden_before =
      typed_input(builder, hidden, "output state", 2, {DataType::QASYMM8_SIGNED});
  const Term cell_before = typed_input(builder, cell, "cell state", 2, {DataType::QSYMM16});

  const LstmStep next = qlstm_step(lstm, scales, x, hidden_before, cell_before);
  // Without a projection, the outputs get the hidden bytes, whatever their own quantization.
  const Term bytes = next.hidden.as(
      lstm.has_projection ? hidden_before.encoding()
                          : Encoding{DType::i8, {scales.hidden, scales.hidden_zero_point}});
  write_like(builder, next_cell, next.cell, cell_before.encoding(), "next cell state");
  const QuantizationInfo& quantization = builder.info(hidden, "output state").quantization_info();
  const Term stored = bytes.then(Reinterpret{{DType::i8}});
  builder.output_as(next_hidden, stored, DataType::QASYMM8_SIGNED, quantization,
                    "next output state");
  builder.output_as(output, stored, DataType::QASYMM8_SIGNED, quantization);
}

void build_LSTMLayerQuantized(Builder& builder, In input, In input_to_input, In input_to_forget,
                              In input_to_cell, In input_to_output, In hidden_to_input,
                              In hidden_to_forget, In hidden_to_cell, In hidden_to_output,
                              In input_bias, In forget_bias, In cell_bias, In output_bias, In cell,
                              In hidden, Out next_cell, Out next_hidden) {
  builder.fix_quantization();
  const Term x = typed_input(builder, input, "input", 2, {DataType::QASYMM8});
  const GateOperands operands = {
      {{input_to_input, input_to_output, input_to_forget, input_to_cell}},
      {{hidden_to_input, hidden_to_output, hidden_to_forget, hidden_to_cell}},
      {{input_bias, output_bias, forget_bias, cell_bias}}};
  Lstm lstm;
  read_gate_matrices(builder, operands, {DataType::QASYMM8}, lstm);
  for (const Gate gate : all_gates) {
    lstm.biases[gate] = constant_bias(builder, operands.biases[gate], gate_role("bias", gate));
  }
  const Term hidden_before = typed_input(builder, hidden, "output state", 2, {DataType::QASYMM8});
  const Term cell_before = typed_input(builder, cell, "cell state", 2, {DataType::QSYMM16});

  const LstmStep next = basic_quantized_lstm_step(lstm, x, hidden_before, cell_before);
  write_like(builder, next_cell, next.cell, cell_before.encoding(), "next cell state");
  write_like(builder, next_hidden, next.hidden, hidden_before.encoding(), "next output state");
}

}  // namespace arm_compute::detail
