#include <algorithm>
#include <limits>

#include "armnn/src/layers/layers.hpp"
#include "armnn/src/layers/lstm_parameters.hpp"

namespace armnn::detail {
namespace {

using junco::UnaryKind;
using junco::compat::all_gates;
using junco::compat::Lstm;
using junco::compat::LstmStep;
using junco::compat::PerGate;

/// With the tensors that were passed with the layer, and no optional part.
Lstm plain_lstm_of(const Call& call) {
  const auto tensor = [&](LstmGroup group, Gate gate = {}) {
    return call.optional(call.slots + static_cast<std::size_t>(group) +
                         static_cast<std::size_t>(gate));
  };
  Lstm lstm = {.projection = tensor(LstmGroup::projection),
               .projection_bias = tensor(LstmGroup::projection_bias)};
  for (const Gate gate : all_gates) {
    lstm.input_weights[gate] = tensor(LstmGroup::input_weights, gate);
    lstm.hidden_weights[gate] = tensor(LstmGroup::hidden_weights, gate);
    lstm.biases[gate] = tensor(LstmGroup::biases, gate);
    lstm.peepholes[gate] = tensor(LstmGroup::peepholes, gate);
    lstm.norm_scales[gate] = tensor(LstmGroup::norm_scales, gate);
  }
  return lstm;
}

template <class Descriptor>
Lstm lstm_of(const Call& call, const Descriptor& descriptor) {
  Lstm lstm = plain_lstm_of(call);
  lstm.is_coupled = descriptor.m_CifgEnabled;
  lstm.has_peepholes = descriptor.m_PeepholeEnabled;
  lstm.has_projection = descriptor.m_ProjectionEnabled;
  lstm.has_norms = descriptor.m_LayerNormEnabled;
  return lstm;
}

/// A quantized cell saturates, as if it were clipped.
float cell_bound(const Term& cell, float clip) {
  const junco::Quantization quantization = cell.encoding().quantization;
  if (!quantization || cell.dtype() != DType::i16) return clip;
  const float range = quantization.scale() * -std::numeric_limits<std::int16_t>::min();
  return clip > 0 ? std::min(clip, range) : range;
}

junco::Unary lstm_activation(std::uint32_t number) {
  switch (number) {
    case 0: return {};
    case 1: return {UnaryKind::clamp, 0, std::numeric_limits<float>::infinity()};
    case 3: return {UnaryKind::clamp, 0, 6};
    case 4: return {UnaryKind::tanh};
    case 6: return {UnaryKind::sigmoid};
    default:
      throw junco::BadInput(
          fmt::format("m_ActivationFunc must be 0, 1, 3, 4 or 6, and is {}", number));
  }
}

Lstm float_lstm_of(const Call& call) {
  const auto& descriptor = call.descriptor<LstmDescriptor>();
  Lstm lstm = lstm_of(call, descriptor);
  lstm.activation = lstm_activation(descriptor.m_ActivationFunc);
  lstm.cell_clip = cell_bound(call[2], descriptor.m_ClippingThresCell);
  lstm.projection_clip = descriptor.m_ClippingThresProj;
  return lstm;
}

Term one_step(const Term& x) {
  require(x.rank() == 2, "the input must be [batch, size], and is {}", to_string(x.known_shape()));
  return x;
}

/// What CpuRef leaves in its scratch buffer: whole tensors, one after another.
Term scratch_of(const Lstm& lstm, const LstmStep& next) {
  const Term& input = next.gates[Gate::input];
  const Term all = lstm.is_coupled
                       ? junco::compose::concat({next.activated_cell, input, next.unprojected})
                       : junco::compose::concat({input, next.activated_cell,
                                                 next.gates[Gate::forget], next.unprojected});
  return all.reshape({next.cell.known_extent(0), -1});
}

Results lstm(const Call& call) {
  const Lstm layer = float_lstm_of(call);
  const LstmStep next = float_lstm_step(layer, one_step(call[0]), call[1], call[2]);
  return {scratch_of(layer, next), next.hidden, next.cell, next.hidden};
}

/// The first `count` gates' tensors as floats, one after another. A coupled input gate is 1 less
/// the forget gate, which is the sigmoid of the negated sum: `sign` says how that changes this
/// part.
Term joined_gates(const Lstm& lstm, const PerGate<Term>& tensors, std::size_t count = 4,
                  float sign = -1) {
  std::vector<Term> parts;
  for (const Gate gate : std::span(all_gates).first(count)) {
    parts.push_back(lstm.has(gate) ? tensors[gate].real() : tensors[Gate::forget].real() * sign);
  }
  return junco::compose::concat(parts);
}

/// It computes in float32, between the quantizations that its tensors have.
Results sequence_lstm(const Call& call) {
  const auto& descriptor = call.descriptor<LstmDescriptor>();
  require(call[0].rank() == 3, "the input must have 3 dimensions, and is {}",
          to_string(call[0].known_shape()));
  const auto time_first = [&](const Term& x) {
    return descriptor.m_TimeMajor ? x : x.transpose({1, 0, 2});
  };
  const Term x = time_first(call[0]);
  const Lstm layer = float_lstm_of(call);
  layer.check(x, call[1], call[2]);
  PerGate<Term> biases;
  for (const Gate gate : all_gates) {
    if (layer.has(gate)) biases[gate] = layer.real_bias(gate, x);
  }

  const junco::Activation activation = {layer.activation.kind, layer.activation.alpha,
                                        layer.activation.beta};
  const junco::Recurrent op = {
      .candidate = activation,
      .cell_output = activation,
      .cell_clip = std::max(layer.cell_clip, 0.0F),
      .projection_clip = layer.has_projection ? std::max(layer.projection_clip, 0.0F) : 0};
  const Results results = x.real().then_all(
      op, {joined_gates(layer, layer.input_weights), joined_gates(layer, layer.hidden_weights),
           joined_gates(layer, biases), no_value, no_value, call[1].real(), call[2].real(),
           layer.has_peepholes ? joined_gates(layer, layer.peepholes, 3) : Term(),
           layer.has_projection ? layer.projection.real() : Term(),
           layer.real_projection_bias(descriptor.m_HiddenStateScale),
           layer.has_norms ? joined_gates(layer, layer.norm_scales, 4, 1) : Term()});
  return {results[1], results[2], time_first(results[0])};
}

bool is_nonzero_constant(const Term& bias) {
  const std::optional<Ints> values = bias ? bias.known() : std::nullopt;
  return values && std::ranges::count(*values, 0) < std::ssize(*values);
}

Results q_lstm(const Call& call) {
  const auto& descriptor = call.descriptor<QLstmDescriptor>();
  Lstm layer = lstm_of(call, descriptor);
  layer.cell_clip = descriptor.m_CellClip;
  layer.projection_clip = descriptor.m_ProjectionClip;
  if (!layer.has_norms && std::ranges::any_of(layer.biases.items, is_nonzero_constant)) {
    call.warnings.emplace_back("without layer normalization, QLstm ignores its gates' biases");
  }
  const junco::compat::QlstmScales scales = {
      {{descriptor.m_InputIntermediateScale, descriptor.m_OutputIntermediateScale,
        descriptor.m_ForgetIntermediateScale, descriptor.m_CellIntermediateScale}},
      descriptor.m_HiddenStateScale,
      descriptor.m_HiddenStateZeroPoint};
  const LstmStep next = qlstm_step(layer, scales, one_step(call[0]), call[1], call[2]);
  return {next.hidden, next.cell, next.hidden};
}

Results quantized_lstm(const Call& call) {
  const LstmStep next =
      basic_quantized_lstm_step(plain_lstm_of(call), one_step(call[0]), call[2], call[1]);
  return {next.cell, next.hidden};
}

constexpr Rule recurrent_table[] = {
    {LayerType::Lstm, lstm},
    {LayerType::QLstm, q_lstm},
    {LayerType::QuantizedLstm, quantized_lstm},
    {LayerType::UnidirectionalSequenceLstm, sequence_lstm},
};

}  // namespace

std::span<const Rule> recurrent_rules() { return recurrent_table; }

}  // namespace armnn::detail
