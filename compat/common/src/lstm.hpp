#pragma once

#include <array>
#include <cstddef>

#include "common/src/formula.hpp"

// One step of each kind of LSTM that the facades have. The input x is [N, I], the hidden state is
// [N, P] and the cell is [N, H]. They take any encoding, and give float32.

namespace junco::compat {

/// In the order that Recurrent takes them.
enum class Gate : std::size_t { input, output, forget, cell };
constexpr std::array<Gate, 4> all_gates = {Gate::input, Gate::output, Gate::forget, Gate::cell};

template <class T>
struct PerGate {
  T& operator[](Gate gate) { return items[static_cast<std::size_t>(gate)]; }
  const T& operator[](Gate gate) const { return items[static_cast<std::size_t>(gate)]; }

  std::array<T, 4> items = {};
};

/// The tensors of parts that are turned off are ignored.
struct Lstm {
  bool has(Gate gate) const { return gate != Gate::input || !is_coupled; }
  bool has_peephole(Gate gate) const { return has_peepholes && has(gate) && gate != Gate::cell; }
  /// Throws, naming the tensor, if one is missing or does not fit these operands.
  void check(const Term& x, const Term& hidden, const Term& cell) const;
  /// The numbers that a bias means. An int32 one is in the units of the sum that it is added to.
  Term real_bias(Gate gate, const Term& x) const;
  Term real_projection_bias(float hidden_scale) const;

  bool is_coupled = false;  ///< the input gate is 1 less the forget gate
  bool has_peepholes = false;
  bool has_projection = false;
  bool has_norms = false;
  Unary activation = {UnaryKind::tanh};  ///< of the candidate and of the cell
  // Bounds on magnitudes, where 0 or less is none.
  float cell_clip = 0;
  float projection_clip = 0;

  PerGate<Term> input_weights = {};   ///< [H, I]
  PerGate<Term> hidden_weights = {};  ///< [H, P]
  PerGate<Term> biases = {};
  PerGate<Term> peepholes = {};
  PerGate<Term> norm_scales = {};
  Term projection = {};       ///< [P, H]
  Term projection_bias = {};  ///< optional
};

struct LstmStep {
  PerGate<Term> gates;  ///< after their functions
  Term cell;
  Term activated_cell;
  Term unprojected;
  Term hidden;
};

/// Rounds nothing.
LstmStep float_lstm_step(const Lstm& lstm, const Term& x, const Term& hidden, const Term& cell);

// A state feeds each rounding and saturation back into itself, so the quantized steps have them
// where Compute Library does. Between those places they compute in floats, as it does too.

/// The quantizations inside a QLSTM. A scale of 0 leaves those values as they are.
struct QlstmScales {
  PerGate<float> sums;  ///< in int16
  float hidden;         ///< in int8, before the projection
  std::int32_t hidden_zero_point;
};

/// Without norms, the gates' biases do not count, as in both of Arm's libraries.
LstmStep qlstm_step(const Lstm& lstm, const QlstmScales& scales, const Term& x, const Term& hidden,
                    const Term& cell);

/// Arm NN's QuantizedLstm and Compute Library's LSTMLayerQuantized. As there, each gate's weights
/// are joined as [hidden, input], but multiply the values [input, hidden].
LstmStep basic_quantized_lstm_step(const Lstm& lstm, const Term& x, const Term& hidden,
                                   const Term& cell);

}  // namespace junco::compat
