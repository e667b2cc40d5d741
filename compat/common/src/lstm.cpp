#include "common/src/lstm.hpp"

#include <functional>
#include <string_view>

#include "common/src/any_quantization.hpp"
#include "common/src/movement.hpp"

namespace junco::compat {
namespace {

constexpr float gate_scale = 0x1p-15F;
constexpr float argument_scale = 0x1p-12F;  // of what a gate's function takes
constexpr float normalized_scale = 0x1p-10F;

constexpr PerGate<std::string_view> gate_names = {
    {"the input gate", "the output gate", "the forget gate", "the cell"}};

void require_lstm_tensor(const Term& tensor, std::string_view what, std::string_view whose,
                         const Shape& shape) {
  require(static_cast<bool>(tensor), "the {} of {} must be given", what, whose);
  require(tensor.known_shape() == shape, "the {} of {} must be {}, not {}", what, whose,
          to_string(shape), to_string(tensor.known_shape()));
}

float scale_or_one(const Term& x) {
  const Quantization quantization = x.encoding().quantization;
  return quantization ? quantization.scale() : 1;
}

/// An int32 bias counts in `unit`, whatever scale it is marked with.
Term bias_in_units(const Term& bias, float unit) {
  return bias.then(Reinterpret{{DType::i32}}).real() * unit;
}

/// What is left of `x` after it has been stored in int16. A scale of 0 leaves all.
Term held_in_int16(const Term& x, float scale) {
  return scale == 0 ? x : x.as({DType::i16, Quantization(scale, 0)}).real();
}

Term clipped_to(const Term& x, float bound) {
  return bound > 0 ? x.then(UnaryKind::clamp, -bound, bound) : x;
}

/// Whether it has 8 bits, one scale, and a zero point that those bits hold.
bool is_simple_bytes(const Term& x) {
  const Encoding encoding = x.encoding();
  return encoding.quantization && !encoding.quantization.axis() && size_of(encoding.dtype) == 1 &&
         !is_stray(encoding);
}

/// `x [N, K]` times `weights [H, K]`, in integers where it can.
Term weighted_sums(const Term& x, const Term& weights) {
  if (!is_simple_bytes(x) || !is_simple_bytes(weights)) {
    return x.real().then(MatMul{.transpose_b = true}, {weights.real()});
  }
  const auto bytes = [](const Term& term) { return term.then(Reinterpret{{term.dtype()}}); };
  const auto zero = [](const Term& term) {
    return term.like(term.encoding().quantization.zero_point());
  };
  const Term sums = bytes(x).then(MatMul{.transpose_b = true, .output = Encoding{DType::i32}},
                                  {bytes(weights), no_value, zero(x), zero(weights)});
  return sums.real() * (scale_or_one(x) * scale_or_one(weights));
}

/// Normalizes sums that are multiples of `step`. Their variance, in steps, is a whole number.
Term normalized_in_steps(const Term& sums, float step) {
  if (step == 0) return sums.then(Normalize{.epsilon = 1e-8F});
  const auto mean_of = [](const Term& x) { return x.reduce(ReduceKind::mean, {1}, true); };
  const Term steps = (sums / step).then(UnaryKind::round);
  const Term centred = steps - mean_of(steps);
  const Term variance = mean_of(centred * centred).then(UnaryKind::floor).max(sums.like(1));
  const Term normalized = centred / variance.then(UnaryKind::sqrt);
  return (normalized / normalized_scale).then(UnaryKind::round) * normalized_scale;
}

/// What a gate's function takes, given the cell that its peephole sees.
using GateArgument = std::function<Term(Gate, const Term& cell)>;

/// All but the projection. If `rounds`, the gates have 16 bits, and the cell keeps its scale.
LstmStep advance_cell(const Lstm& lstm, const GateArgument& argument, const Term& cell,
                      bool rounds) {
  const bool is_quantized = rounds && cell.dtype() == DType::i16;
  const auto as_gate = [&](const Term& x) {
    return is_quantized ? held_in_int16(x, gate_scale) : x;
  };
  const auto as_cell = [&](const Term& x) {
    return is_quantized ? x.as(cell.encoding()).real() : x;
  };
  const auto sigmoid = [&](Gate gate, const Term& seen) {
    return as_gate(argument(gate, seen).then(UnaryKind::sigmoid));
  };

  const Term before = cell.real();
  LstmStep next;
  PerGate<Term>& gates = next.gates;
  gates[Gate::forget] = sigmoid(Gate::forget, before);
  const float one = is_quantized ? 1 - gate_scale : 1;
  gates[Gate::input] = lstm.is_coupled ? one - gates[Gate::forget] : sigmoid(Gate::input, before);
  gates[Gate::cell] = as_gate(argument(Gate::cell, before).then(lstm.activation));
  const Term sum =
      as_cell(gates[Gate::forget] * before) + as_cell(gates[Gate::input] * gates[Gate::cell]);
  next.cell = as_cell(clipped_to(sum, lstm.cell_clip));
  gates[Gate::output] = sigmoid(Gate::output, next.cell);
  next.activated_cell = as_gate(next.cell.then(lstm.activation));
  next.unprojected = gates[Gate::output] * next.activated_cell;
  next.hidden = next.unprojected;
  return next;
}

Term projected_hidden(const Lstm& lstm, const Term& hidden) {
  if (!lstm.has_projection) return hidden.real();
  const Term sums = weighted_sums(hidden, lstm.projection);
  const Term bias = lstm.real_projection_bias(scale_or_one(hidden));
  return clipped_to(bias ? sums + bias : sums, lstm.projection_clip);
}

}  // namespace

void Lstm::check(const Term& x, const Term& hidden, const Term& cell) const {
  const std::int64_t batch = x.known_extent(-2);
  require(hidden.rank() == 2 && cell.rank() == 2 && hidden.known_extent(0) == batch &&
              cell.known_extent(0) == batch,
          "the states must be [{},size], and are {} and {}", batch, to_string(hidden.known_shape()),
          to_string(cell.known_shape()));
  const std::int64_t units = cell.known_extent(1);
  const std::int64_t outputs = hidden.known_extent(1);
  for (const Gate gate : all_gates) {
    if (!has(gate)) continue;
    const std::string_view name = gate_names[gate];
    require_lstm_tensor(input_weights[gate], "input weights", name, {units, x.known_extent(-1)});
    require_lstm_tensor(hidden_weights[gate], "recurrent weights", name, {units, outputs});
    require_lstm_tensor(biases[gate], "bias", name, {units});
    if (has_peephole(gate)) require_lstm_tensor(peepholes[gate], "cell weights", name, {units});
    if (has_norms) require_lstm_tensor(norm_scales[gate], "norm weights", name, {units});
  }
  if (!has_projection) {
    require(outputs == units, "without a projection, the states must have one size, not {} and {}",
            outputs, units);
    return;
  }
  require_lstm_tensor(projection, "weights", "the projection", {outputs, units});
  if (projection_bias) require_lstm_tensor(projection_bias, "bias", "the projection", {outputs});
}

Term Lstm::real_bias(Gate gate, const Term& x) const {
  if (biases[gate].dtype() != DType::i32) return biases[gate].real();
  return bias_in_units(biases[gate], has_norms
                                         ? normalized_scale * scale_or_one(norm_scales[gate])
                                         : scale_or_one(x) * scale_or_one(input_weights[gate]));
}

Term Lstm::real_projection_bias(float hidden_scale) const {
  if (!has_projection || !projection_bias) return {};
  if (projection_bias.dtype() != DType::i32) return projection_bias.real();
  return bias_in_units(projection_bias, hidden_scale * scale_or_one(projection));
}

LstmStep float_lstm_step(const Lstm& lstm, const Term& x, const Term& hidden, const Term& cell) {
  lstm.check(x, hidden, cell);
  const auto argument = [&](Gate gate, const Term& seen) {
    Term sums = weighted_sums(x, lstm.input_weights[gate]) +
                weighted_sums(hidden, lstm.hidden_weights[gate]);
    if (lstm.has_peephole(gate)) sums = sums + seen * lstm.peepholes[gate].real();
    if (lstm.has_norms) sums = normalized_in_steps(sums, 0) * lstm.norm_scales[gate].real();
    return sums + lstm.real_bias(gate, x);
  };
  LstmStep next = advance_cell(lstm, argument, cell, false);
  next.hidden = projected_hidden(lstm, next.unprojected);
  return next;
}

LstmStep qlstm_step(const Lstm& lstm, const QlstmScales& scales, const Term& x, const Term& hidden,
                    const Term& cell) {
  lstm.check(x, hidden, cell);
  const auto argument = [&](Gate gate, const Term& seen) {
    const auto held = [&](const Term& sums) { return held_in_int16(sums, scales.sums[gate]); };
    Term sums = held(held(weighted_sums(x, lstm.input_weights[gate])) +
                     held(weighted_sums(hidden, lstm.hidden_weights[gate])));
    if (lstm.has_peephole(gate)) sums = held(sums + held(seen * lstm.peepholes[gate].real()));
    if (!lstm.has_norms) return sums;
    const Term scaled =
        normalized_in_steps(sums, scales.sums[gate]) * lstm.norm_scales[gate].real();
    return held_in_int16(scaled + lstm.real_bias(gate, x), argument_scale);
  };
  LstmStep next = advance_cell(lstm, argument, cell, true);
  const Encoding bytes = scales.hidden == 0
                             ? Encoding{DType::f32}
                             : Encoding{DType::i8, {scales.hidden, scales.hidden_zero_point}};
  next.hidden = projected_hidden(lstm, next.unprojected.as(bytes));
  return next;
}

LstmStep basic_quantized_lstm_step(const Lstm& lstm, const Term& x, const Term& hidden,
                                   const Term& cell) {
  lstm.check(x, hidden, cell);
  const Term values = concat({x, hidden}, 1, x.encoding());
  const auto argument = [&](Gate gate, const Term&) {
    const Term& from_input = lstm.input_weights[gate];
    const Term weights = concat({lstm.hidden_weights[gate], from_input}, 1, from_input.encoding());
    return held_in_int16(weighted_sums(values, weights) + lstm.real_bias(gate, x), argument_scale);
  };
  LstmStep next = advance_cell(lstm, argument, cell, true);
  next.hidden = held_in_int16(next.unprojected, gate_scale);
  return next;
}

}  // namespace junco::compat
