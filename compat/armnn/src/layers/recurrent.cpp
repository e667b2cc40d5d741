#include <algorithm>
#include <limits>

#include "armnn/src/layers/layers.hpp"
#include "armnn/src/layers/lstm_parameters.hpp"

// All four LSTM layers compute in float32, between the quantizations that their tensors have.

namespace armnn::detail {
namespace {

using junco::UnaryKind;

/// What sets one LSTM apart from another.
struct Variant {
  bool is_coupled = false;
  bool has_peepholes = false;
  bool has_projection = false;
  bool has_norms = false;
  junco::Activation activation = {UnaryKind::tanh};
  float cell_clip = 0;
  float projection_clip = 0;
};

template <class Descriptor>
Variant variant_of(const Descriptor& descriptor) {
  return {descriptor.m_CifgEnabled, descriptor.m_PeepholeEnabled, descriptor.m_ProjectionEnabled,
          descriptor.m_LayerNormEnabled};
}

class Parameters {
 public:
  Parameters(const Call& call, const Variant& variant) : call_(call), variant_(variant) {}

  Term stored(LstmGroup group, Gate gate = {}) const {
    return call_.optional(call_.slots + static_cast<std::size_t>(group) +
                          static_cast<std::size_t>(gate));
  }

  float scale(LstmGroup group, Gate gate = {}) const {
    return required(group, gate).encoding().quantization.scale();
  }

  /// The gates' tensors, one after another. A coupled input gate is 1 less the forget gate, which
  /// is the sigmoid of the negated sum.
  Term joined(LstmGroup group) const {
    std::vector<Term> parts;
    for (const Gate gate : {Gate::input, Gate::output, Gate::forget, Gate::cell}) {
      if (gate == Gate::cell && group == LstmGroup::peepholes) break;
      const bool is_implied = gate == Gate::input && variant_.is_coupled;
      const Term part = real(group, is_implied ? Gate::forget : gate);
      parts.push_back(is_implied && group != LstmGroup::norm_scales ? part.then(UnaryKind::negate)
                                                                    : part);
    }
    return junco::compat::concat(parts, 0, {});
  }

  Term real(LstmGroup group, Gate gate = {}) const {
    const Term tensor = required(group, gate);
    if (group != LstmGroup::biases || tensor.dtype() != DType::i32) return tensor.real();
    constexpr float normalized_scale =
        1.0F / 1024;  // that of a normalized sum, in TFLite's integer LSTM
    const float input_scale = call_[0].encoding().quantization.scale();
    return tensor.real() * (variant_.has_norms
                                ? normalized_scale * scale(LstmGroup::norm_scales, gate)
                                : input_scale * scale(LstmGroup::input_weights, gate));
  }

 private:
  Term required(LstmGroup group, Gate gate) const {
    const char* what = group == LstmGroup::projection
                           ? "projection weights"
                           : choose<const char*>(static_cast<std::size_t>(group) / 4,
                                                 {"input weights", "recurrent weights", "bias",
                                                  "cell weights", "norm weights"});
    const char* whose =
        group == LstmGroup::projection
            ? ""
            : choose<const char*>(gate, {" of the input gate", " of the output gate",
                                         " of the forget gate", " of the cell"});
    require(static_cast<bool>(stored(group, gate)), "the {}{} must be given", what, whose);
    return stored(group, gate);
  }

  const Call& call_;
  const Variant& variant_;
};

/// The bias of the projection, of hidden values that have `hidden_scale`, if there is one.
Term projection_bias(const Parameters& parameters, float hidden_scale) {
  const Term bias = parameters.stored(LstmGroup::projection_bias);
  if (!bias) return {};
  if (bias.dtype() != DType::i32) return bias.real();
  return bias.real() * (hidden_scale * parameters.scale(LstmGroup::projection));
}

struct Outcome {
  Term sequence;  ///< [T, N, P]
  Term hidden;
  Term cell;
};

/// `x` is [T, N, I]. `hidden_scale` is that of quantized values before the projection.
Outcome run_lstm(const Call& call, const Variant& variant, const Term& x, const Term& hidden,
                 const Term& cell, float hidden_scale) {
  const Parameters parameters(call, variant);
  junco::Recurrent op = {.candidate = variant.activation,
                         .cell_output = variant.activation,
                         .cell_clip = std::max(variant.cell_clip, 0.0F)};
  if (variant.has_projection) op.projection_clip = std::max(variant.projection_clip, 0.0F);
  const Results results = x.real().then_all(
      op,
      {parameters.joined(LstmGroup::input_weights), parameters.joined(LstmGroup::hidden_weights),
       parameters.joined(LstmGroup::biases), no_value, no_value, hidden.real(), cell.real(),
       variant.has_peepholes ? parameters.joined(LstmGroup::peepholes) : Term(),
       variant.has_projection ? parameters.real(LstmGroup::projection) : Term(),
       variant.has_projection ? projection_bias(parameters, hidden_scale) : Term(),
       variant.has_norms ? parameters.joined(LstmGroup::norm_scales) : Term()});
  return {results[0], results[1], results[2]};
}

Term one_step(const Term& x) {
  require(x.rank() == 2, "the input must be [batch, size], and is {}", to_string(x.known_shape()));
  return x.unsqueeze({0});
}

/// A quantized cell saturates, as if it were clipped.
float cell_bound(const Term& cell, float clip) {
  const junco::Quantization quantization = cell.encoding().quantization;
  if (!quantization || cell.dtype() != DType::i16) return clip;
  const float range = quantization.scale() * -std::numeric_limits<std::int16_t>::min();
  return clip > 0 ? std::min(clip, range) : range;
}

Variant float_variant(const Call& call) {
  const auto& descriptor = call.descriptor<LstmDescriptor>();
  Variant variant = variant_of(descriptor);
  variant.cell_clip = cell_bound(call[2], descriptor.m_ClippingThresCell);
  variant.projection_clip = descriptor.m_ClippingThresProj;
  switch (descriptor.m_ActivationFunc) {
    case 0: variant.activation = {}; break;
    case 1: variant.activation = junco::Activation::relu(); break;
    case 3: variant.activation = junco::Activation::relu6(); break;
    case 4: variant.activation = {UnaryKind::tanh}; break;
    case 6: variant.activation = {UnaryKind::sigmoid}; break;
    default:
      require(false, "m_ActivationFunc must be 0, 1, 3, 4 or 6, and is {}",
              descriptor.m_ActivationFunc);
  }
  return variant;
}

Results lstm(const Call& call) {
  const Variant variant = float_variant(call);
  const Outcome next = run_lstm(call, variant, one_step(call[0]), call[1], call[2], 1);
  const Ints scratch = {next.cell.known_extent(0),
                        next.cell.known_extent(1) * (variant.is_coupled ? 3 : 4)};
  return {next.cell.like(0).then(junco::Broadcast{scratch}), next.hidden, next.cell, next.hidden};
}

Results sequence_lstm(const Call& call) {
  const auto& descriptor = call.descriptor<LstmDescriptor>();
  require(call[0].rank() == 3, "the input must have 3 dimensions, and is {}",
          to_string(call[0].known_shape()));
  const auto time_first = [&](const Term& x) {
    return descriptor.m_TimeMajor ? x : x.transpose({1, 0, 2});
  };
  const Outcome last = run_lstm(call, float_variant(call), time_first(call[0]), call[1], call[2],
                                descriptor.m_HiddenStateScale);
  return {last.hidden, last.cell, time_first(last.sequence)};
}

Results q_lstm(const Call& call) {
  const auto& descriptor = call.descriptor<QLstmDescriptor>();
  Variant variant = variant_of(descriptor);
  variant.cell_clip = cell_bound(call[2], descriptor.m_CellClip);
  variant.projection_clip = descriptor.m_ProjectionClip;
  const Outcome next =
      run_lstm(call, variant, one_step(call[0]), call[1], call[2], descriptor.m_HiddenStateScale);
  return {next.hidden, next.cell, next.hidden};
}

Results quantized_lstm(const Call& call) {
  const Variant variant = {.cell_clip = cell_bound(call[1], 0)};
  const Outcome next = run_lstm(call, variant, one_step(call[0]), call[2], call[1], 1);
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
